! Electromagnetics: Yee's scheme in a dielectric-filled metal cavity; single precision, in array sections.
include '../harness.f90'

module yee
  implicit none
contains
  subroutine kernel(steps, ch, ce, ex, ey, ez, hx, hy, hz)
    integer, intent(in) :: steps
    real, intent(in) :: ch, ce(:, :, :)
    real, intent(inout), dimension(:, :, :) :: ex, ey, ez, hx, hy, hz
    integer :: l, m, n, step
    l = size(ce, 1) - 1
    m = size(ce, 2) - 1
    n = size(ce, 3) - 1
    do step = 1, steps
      hx(:, :m, :n) = hx(:, :m, :n) + ch * (ey(:, :m, 2:) - ey(:, :m, :n) - ez(:, 2:, :n) + ez(:, :m, :n))
      hy(:l, :, :n) = hy(:l, :, :n) + ch * (ez(2:, :, :n) - ez(:l, :, :n) - ex(:l, :, 2:) + ex(:l, :, :n))
      hz(:l, :m, :) = hz(:l, :m, :) + ch * (ex(:l, 2:, :) - ex(:l, :m, :) - ey(2:, :m, :) + ey(:l, :m, :))
      ex(:l, 2:m, 2:n) = ex(:l, 2:m, 2:n) + ce(:l, 2:m, 2:n) &
                         * (hz(:l, 2:m, 2:n) - hz(:l, :m - 1, 2:n) - hy(:l, 2:m, 2:n) + hy(:l, 2:m, :n - 1))
      ey(2:l, :m, 2:n) = ey(2:l, :m, 2:n) + ce(2:l, :m, 2:n) &
                         * (hx(2:l, :m, 2:n) - hx(2:l, :m, :n - 1) - hz(2:l, :m, 2:n) + hz(:l - 1, :m, 2:n))
      ez(2:l, 2:m, :n) = ez(2:l, 2:m, :n) + ce(2:l, 2:m, :n) &
                         * (hy(2:l, 2:m, :n) - hy(:l - 1, 2:m, :n) - hx(2:l, 2:m, :n) + hx(2:l, :m - 1, :n))
    end do
  end subroutine
end module

program maxwell
  use harness
  use yee
  implicit none
  integer :: n
  real, allocatable, dimension(:, :, :) :: ce, ex, ey, ez, hx, hy, hz
  n = problem_size(sizes=[6, 40, 130], calls=[860, 2, 1])
  allocate (ce(n, n, n), source=0.0)
  allocate (ex, ey, ez, hx, hy, hz, source=ce)
  call fill_single(ce, size(ce), 0.2d0, 0.5d0)
  call fill_single(ez, size(ez), -1d0, 1d0)
  ! The tangential field vanishes on the walls.
  ez([1, n], :, :) = 0
  ez(:, [1, n], :) = 0
  do while (timing())
    !dir$ noinline
    call kernel(hidden(24), 0.5, ce, ex, ey, ez, hx, hy, hz)
  end do
  call absorb_single(ex, size(ex))
  call absorb_single(ey, size(ey))
  call absorb_single(ez, size(ez))
  call report()
end program
