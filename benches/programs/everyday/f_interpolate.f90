! Geostatistics: inverse-distance interpolation of stations onto a grid, with a cut-off, sqrt and mixed precision.
include '../harness.f90'

module gridding
  implicit none
contains
  subroutine kernel(spacing, reach, east, north, reading, field)
    real, intent(in) :: spacing, reach, east(:), north(:), reading(:)
    real, intent(inout) :: field(:, :)
    real(8) :: total, weights
    real :: distance, weight
    integer :: i, j, s
    do j = 1, size(field, 2)
      do i = 1, size(field, 1)
        total = 0d0
        weights = 0d0
        do s = 1, size(reading)
          distance = sqrt((east(s) - i * spacing)**2 + (north(s) - j * spacing)**2)
          if (distance < reach) then
            weight = 1.0 / (distance + spacing)
            total = total + weight * reading(s)
            weights = weights + weight
          end if
        end do
        if (weights > 0d0) field(i, j) = real(total / weights)
      end do
    end do
  end subroutine
end module

program main
  use harness
  use gridding
  implicit none
  integer :: n
  real, allocatable :: east(:), north(:), reading(:), field(:, :)
  n = problem_size(sizes=[8, 100, 600], calls=[38000, 19, 1])
  allocate (east(n), north(n), reading(n), field(n, n), source=-999.0)
  call fill_single(east, n, 0d0, 100d0)
  call fill_single(north, n, 0d0, 100d0)
  call fill_single(reading, n, 5d0, 25d0)
  do while (timing())
    !dir$ noinline
    call kernel(100.0 / n, 60.0, east, north, reading, field)
  end do
  call absorb_single(field, size(field))
  call report()
end program
