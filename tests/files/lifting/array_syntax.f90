! Sections of assumed-shape arrays are taken to be contiguous. A loop of twelve stays a loop.
!@ options: force
!@ flags: -mllvm -inline-threshold=0
!@ fast: smooth monthly
!@ failed: is contiguous
!@ no-remark: max-statements
module kernels
  implicit none
contains
  subroutine smooth(a, b)
    real, intent(inout) :: a(:, :), b(:, :)
    integer :: t, n
    n = size(a, 1)
    do t = 1, 6
      a(2:n - 1, :) = a(2:n - 1, :) + 0.25 * (b(3:, :) - b(:n - 2, :))
      b(2:n - 1, :) = b(2:n - 1, :) + 0.25 * (a(3:, :) - a(:n - 2, :))
    end do
  end subroutine

  subroutine monthly(n, years, series, mean)
    integer :: n, years, i, month, year
    real :: series(n, n, 12, years), mean(n, n, 12), total
    do i = 1, n
      do month = 1, 12
        total = 0
        do year = 1, years
          total = total + series(i, 2, month, year)
        end do
        mean(i, 1, month) = total / years
      end do
    end do
  end subroutine
end module

program array_syntax
  use kernels
  implicit none
  integer, volatile :: n = 20, years = 3
  real :: a(20, 720), b(20, 720)
  integer :: i
  a = reshape([(mod(i, 17) / 7.0, i=1, size(a))], shape(a))
  b = 1 - a
  call smooth(a(:n, :), b(:n, :))
  call smooth(a(1:n:2, :), b(2:n:2, :))
  call monthly(n, years, a, b)
  print *, a, b
end program
