! Climate: each grid point's monthly climatology, and the linear trend of its anomalies; missing values are skipped.
include '../harness.f90'

subroutine kernel(nlon, nlat, nyears, missing, temperature, climatology, trend)
  implicit none
  integer, intent(in) :: nlon, nlat, nyears
  real, intent(in) :: missing, temperature(nlon, nlat, 12, nyears)
  real, intent(out) :: climatology(nlon, nlat, 12), trend(nlon, nlat)
  real(8) :: total, time, sxy, sxx
  integer :: i, j, month, year, valid
  do j = 1, nlat
    do i = 1, nlon
      do month = 1, 12
        total = 0
        valid = 0
        do year = 1, nyears
          if (temperature(i, j, month, year) == missing) cycle
          total = total + temperature(i, j, month, year)
          valid = valid + 1
        end do
        climatology(i, j, month) = real(total / max(valid, 1))
      end do
      sxy = 0
      sxx = 0
      do year = 1, nyears
        do month = 1, 12
          if (temperature(i, j, month, year) /= missing) then
            time = year - 1 + (month - 0.5d0) / 12 - 0.5d0 * nyears
            sxy = sxy + time * (temperature(i, j, month, year) - climatology(i, j, month))
            sxx = sxx + time**2
          end if
        end do
      end do
      trend(i, j) = real(sxy / sxx)
    end do
  end do
end subroutine

program climate_trend
  use harness
  implicit none
  external :: kernel
  integer :: nlon, nlat, nyears
  real, allocatable :: temperature(:, :, :, :), climatology(:, :, :), trend(:, :)
  nlat = problem_size(sizes=[4, 36, 180], calls=[11000, 40, 2])
  nlon = 2 * nlat
  nyears = nlat / 5 + 3
  allocate (temperature(nlon, nlat, 12, nyears), climatology(nlon, nlat, 12), trend(nlon, nlat), source=0.0)
  call fill_single(temperature, size(temperature), 260d0, 310d0)
  where (temperature < 261) temperature = -999
  do while (timing())
    !dir$ noinline
    call kernel(nlon, nlat, nyears, -999.0, temperature, climatology, trend)
  end do
  call absorb_single(climatology, size(climatology))
  call absorb_single(trend, size(trend))
  call report()
end program
