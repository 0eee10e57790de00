! Structural analysis: Gauss-Jordan elimination of a stiffness matrix with many load cases, in array syntax.
include '../harness.f90'

module statics
  implicit none
contains
  subroutine kernel(n, cases, stiffness, loads, work)
    integer, intent(in) :: n, cases
    real(8), intent(in) :: stiffness(n, n), loads(n, cases)
    real(8), intent(out) :: work(n, n + cases)
    real(8) :: pivot, factor
    integer :: i, k
    work(:, 1:n) = stiffness
    work(:, n + 1:) = loads
    do k = 1, n
      pivot = work(k, k)
      work(k, k:) = work(k, k:) / pivot
      do i = 1, n
        if (i == k) cycle
        factor = work(i, k)
        work(i, k:) = work(i, k:) - factor * work(k, k:)
      end do
    end do
  end subroutine
end module

program main
  use harness
  use statics
  implicit none
  integer :: n, cases, i
  real(8), allocatable :: stiffness(:, :), loads(:, :), work(:, :)
  n = problem_size(sizes=[8, 110, 750], calls=[200000, 110, 1])
  cases = n / 4
  allocate (stiffness(n, n), loads(n, cases), work(n, n + cases), source=1d0)
  call fill_double(stiffness, size(stiffness), -1d0, 1d0)
  call fill_double(loads, size(loads), -10d0, 10d0)
  do i = 1, n
    stiffness(i, i) = stiffness(i, i) + n + 1
  end do
  do while (timing())
    !dir$ noinline
    call kernel(n, cases, stiffness, loads, work)
  end do
  call absorb_double(work, size(work))
  call report()
end program
