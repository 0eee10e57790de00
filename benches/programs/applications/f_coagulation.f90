! Aerosol physics: the Smoluchowski coagulation rates of a size distribution in every grid cell.
include '../harness.f90'

module aerosol
  implicit none
  integer, parameter :: dp = kind(1d0)
contains
  subroutine kernel(collision, number, tendency)
    real(dp), intent(in) :: collision(:, :), number(:, :)
    real(dp), intent(out) :: tendency(:, :)
    real(dp) :: gain, loss
    integer :: cell, i, k
    do cell = 1, size(number, 2)
      do k = 1, size(number, 1)
        gain = 0.0_dp
        do i = 1, k - 1
          gain = gain + collision(i, k - i) * number(i, cell) * number(k - i, cell)
        end do
        loss = number(k, cell) * dot_product(collision(:, k), number(:, cell))
        tendency(k, cell) = 0.5_dp * gain - loss
      end do
    end do
  end subroutine
end module

program coagulation
  use harness
  use aerosol
  implicit none
  integer :: bins, cells
  real(dp), allocatable :: collision(:, :), number(:, :), tendency(:, :)
  bins = problem_size(sizes=[6, 40, 210], calls=[360000, 220, 1])
  cells = bins * bins / 12
  allocate (collision(bins, bins), number(bins, cells), tendency(bins, cells), source=0.0_dp)
  call fill_double(collision, size(collision), 1d-10, 1d-8)
  call fill_double(number, size(number), 1d1, 1d4)
  do while (timing())
    !dir$ noinline
    call kernel(collision, number, tendency)
  end do
  call absorb_double(tendency, size(tendency))
  call report()
end program
