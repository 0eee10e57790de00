! Fluid dynamics: the three derivatives of a field in every spectral element; assumed-shape arrays.
include '../harness.f90'

module elements
  implicit none
contains
  subroutine kernel(d, u, ur, us, ut)
    real(8), intent(in) :: d(:, :), u(:, :, :, :)
    real(8), intent(out), dimension(:, :, :, :) :: ur, us, ut
    real(8) :: r, s, t
    integer :: e, i, j, k, l, points
    points = size(d, 1)
    do e = 1, size(u, 4)
      do k = 1, points
        do j = 1, points
          do i = 1, points
            r = 0d0
            s = 0d0
            t = 0d0
            do l = 1, points
              r = r + d(i, l) * u(l, j, k, e)
              s = s + d(j, l) * u(i, l, k, e)
              t = t + d(k, l) * u(i, j, l, e)
            end do
            ur(i, j, k, e) = r
            us(i, j, k, e) = s
            ut(i, j, k, e) = t
          end do
        end do
      end do
    end do
  end subroutine
end module

program main
  use harness
  use elements
  implicit none
  integer :: n, points
  real(8), allocatable :: d(:, :), u(:, :, :, :), ur(:, :, :, :), us(:, :, :, :), ut(:, :, :, :)
  n = problem_size(sizes=[4, 12, 1000], calls=[29000, 150, 5])
  points = min(n, 14)
  allocate (d(points, points), u(points, points, points, n), source=1d0)
  allocate (ur, us, ut, source=u)
  call fill_double(d, size(d), -1d0, 1d0)
  call fill_double(u, size(u), -1d0, 1d0)
  do while (timing())
    !dir$ noinline
    call kernel(d, u, ur, us, ut)
  end do
  call absorb_double(ur, size(u))
  call absorb_double(us, size(u))
  call absorb_double(ut, size(u))
  call report()
end program
