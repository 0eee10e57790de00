! Exits with 0 if the product of a matrix of ones and a matrix of twos is right.
program sample
  implicit none
  integer, parameter :: n = 256
  real(8), save :: a(n, n), b(n, n), c(n, n)
  a = 1
  b = 2
  c = 0
  !dir$ noinline
  call kernel(n, a, b, c)
  if (any(c /= 2 * n)) error stop
end program
