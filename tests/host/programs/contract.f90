! Prints 0 if every cell of a product is the fused sum in source order, or every cell the unfused one.
program contract
  implicit none
  interface
    pure real(8) function fma(x, y, z) bind(c)
      real(8), value :: x, y, z
    end function
  end interface
  integer, volatile :: size = 101
  integer :: n, i, j, k, not_fused, not_plain
  real(8), allocatable :: a(:, :), b(:, :), c(:, :)
  real(8), volatile :: term
  real(8) :: fused, plain

  n = size
  allocate (a(n, n), b(n, n), c(n, n))
  call random_number(a)
  call random_number(b)
  c = 0
  call kernel(n, a, b, c)
  not_fused = 0
  not_plain = 0
  do j = 1, n
    do i = 1, n
      fused = 0
      plain = 0
      do k = 1, n
        fused = fma(a(i, k), b(k, j), fused)
        term = a(i, k) * b(k, j)
        plain = plain + term
      end do
      if (c(i, j) /= fused) not_fused = not_fused + 1
      if (c(i, j) /= plain) not_plain = not_plain + 1
    end do
  end do
  print '(i0)', min(not_fused, not_plain)
end program
