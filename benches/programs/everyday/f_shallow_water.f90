! Oceanography: linear shallow-water steps on allocatable module arrays with halos.
include '../harness.f90'

module basin
  implicit none
  integer :: nx, ny
  real(8) :: gravity_step, flux_step
  real(8), allocatable :: eta(:, :), u(:, :), v(:, :), depth(:, :)
contains
  subroutine kernel(steps)
    integer, intent(in) :: steps
    integer :: i, j, step
    do step = 1, steps
      do j = 1, ny
        do i = 1, nx - 1
          u(i, j) = u(i, j) - gravity_step * (eta(i + 1, j) - eta(i, j))
        end do
      end do
      do j = 1, ny - 1
        do i = 1, nx
          v(i, j) = v(i, j) - gravity_step * (eta(i, j + 1) - eta(i, j))
        end do
      end do
      do j = 1, ny
        do i = 1, nx
          eta(i, j) = eta(i, j) - flux_step * depth(i, j) * (u(i, j) - u(i - 1, j) + v(i, j) - v(i, j - 1))
        end do
      end do
    end do
  end subroutine
end module

program main
  use harness
  use basin
  implicit none
  integer :: n, steps
  n = problem_size(sizes=[12, 300, 1700], calls=[2600, 5, 1])
  nx = n + n / 4
  ny = n
  steps = hidden(80)
  gravity_step = 0.1d0
  flux_step = 0.02d0
  allocate (eta(nx, ny), depth(nx, ny), u(0:nx, ny), v(nx, 0:ny), source=0d0)
  call fill_double(eta, size(eta), -1d0, 1d0)
  call fill_double(depth, size(depth), 20d0, 80d0)
  do while (timing())
    !dir$ noinline
    call kernel(steps)
  end do
  call absorb_double(eta, size(eta))
  call absorb_double(u, size(u))
  call absorb_double(v, size(v))
  call report()
end program
