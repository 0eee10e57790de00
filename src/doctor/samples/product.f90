! Exits with 0 if the product of a matrix of ones and a matrix of twos is right.
subroutine multiply(n, c, a, b)
  implicit none
  integer, intent(in) :: n
  real(8), intent(inout) :: c(n, n)
  real(8), intent(in) :: a(n, n), b(n, n)
  integer :: i, j, k
  do j = 1, n
    do i = 1, n
      do k = 1, n
        c(i, j) = c(i, j) + a(i, k) * b(k, j)
      end do
    end do
  end do
end subroutine

program sample
  implicit none
  integer, parameter :: n = 256
  real(8), save :: a(n, n), b(n, n), c(n, n)
  a = 1
  b = 2
  c = 0
  !dir$ noinline
  call multiply(n, c, a, b)
  if (any(c /= 2 * n)) error stop
end program
