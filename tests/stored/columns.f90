subroutine multiply(n, c, a, b)
  integer, intent(in) :: n
  real(8), intent(inout) :: c(n, n)
  real(8), intent(in) :: a(n, n), b(n, n)
  do i = 1, n
    do j = 1, n
      do k = 1, n
        c(i, j) = c(i, j) + a(i, k) * b(k, j)
      end do
    end do
  end do
end subroutine

subroutine relax(steps, n, u, v)
  integer, intent(in) :: steps, n
  real(8), intent(inout) :: u(n, n), v(n, n)
  do it = 1, steps
    v(2:n-1, :) = (u(1:n-2, :) + u(3:n, :)) / 2
    u(2:n-1, :) = v(2:n-1, :)
  end do
end subroutine

program columns
  real(8), allocatable :: a(:, :), b(:, :), c(:, :)
  n = 90 + command_argument_count()
  a = reshape([(mod(i, 19) / 17d0, i = 1, n * n)], [n, n])
  b = a
  c = a
  !dir$ noinline
  call relax(n, n, a, b)
  !dir$ noinline
  call multiply(n, c, a, b)
  print '(z16)', c(:, 7)
end program
