! Weather: implicit vertical mixing, a tridiagonal solve in every column of a derived type's fields.
include '../harness.f90'

module mixing
  implicit none
  type :: atmosphere
    integer :: nlon, nlat, nlev
    real, allocatable :: temperature(:, :, :), diffusivity(:, :, :)
  end type
contains
  subroutine kernel(air, dt, mixed)
    type(atmosphere), intent(in) :: air
    real, intent(in) :: dt
    real, intent(out) :: mixed(:, :, :)
    real :: ratio(air%nlev), below, above, pivot
    integer :: i, j, k
    do j = 1, air%nlat
      do i = 1, air%nlon
        above = dt * air%diffusivity(i, j, 1)
        ratio(1) = above / (1.0 + above)
        mixed(i, j, 1) = air%temperature(i, j, 1) / (1.0 + above)
        do k = 2, air%nlev
          below = above
          above = dt * air%diffusivity(i, j, k)
          pivot = 1.0 + below + above - below * ratio(k - 1)
          ratio(k) = above / pivot
          mixed(i, j, k) = (air%temperature(i, j, k) + below * mixed(i, j, k - 1)) / pivot
        end do
        do k = air%nlev - 1, 1, -1
          mixed(i, j, k) = mixed(i, j, k) + ratio(k) * mixed(i, j, k + 1)
        end do
      end do
    end do
  end subroutine
end module

program main
  use harness
  use mixing
  implicit none
  integer :: n
  type(atmosphere) :: air
  real, allocatable :: mixed(:, :, :)
  n = problem_size(sizes=[4, 30, 290], calls=[38000, 43, 2])
  air%nlon = 2 * n
  air%nlat = n
  air%nlev = min(2 * n, 72)
  allocate (mixed(air%nlon, air%nlat, air%nlev), source=1.0)
  allocate (air%temperature, air%diffusivity, mold=mixed)
  call fill_single(air%temperature, size(mixed), 220d0, 300d0)
  call fill_single(air%diffusivity, size(mixed), 0.1d0, 2d0)
  air%diffusivity(:, :, air%nlev) = 0.0
  do while (timing())
    !dir$ noinline
    call kernel(air, 0.6, mixed)
  end do
  call absorb_single(mixed, size(mixed))
  call report()
end program
