! Quantum chemistry: a closed-shell Fock matrix from two-electron integrals; explicit-shape arrays of rank 4.
include '../harness.f90'

subroutine kernel(n, core, density, integrals, fock)
  implicit none
  integer, intent(in) :: n
  real(8), intent(in) :: core(n, n), density(n, n), integrals(n, n, n, n)
  real(8), intent(out) :: fock(n, n)
  integer :: p, q, r, s
  do p = 1, n
    do q = 1, n
      fock(p, q) = core(p, q)
      do r = 1, n
        do s = 1, n
          fock(p, q) = fock(p, q) + density(r, s) * (integrals(p, q, r, s) - 0.5d0 * integrals(p, r, q, s))
        end do
      end do
    end do
  end do
end subroutine

program main
  use harness
  implicit none
  external :: kernel
  integer :: n
  real(8), allocatable :: core(:, :), density(:, :), integrals(:, :, :, :), fock(:, :)
  n = problem_size(sizes=[4, 19, 62], calls=[120000, 260, 4])
  allocate (core(n, n), density(n, n), integrals(n, n, n, n), fock(n, n), source=1d0)
  call fill_double(core, size(core), -2d0, 0d0)
  call fill_double(density, size(density), -1d0, 1d0)
  call fill_double(integrals, size(integrals), 0d0, 1d0)
  do while (timing())
    !dir$ noinline
    call kernel(n, core, density, integrals, fock)
  end do
  call absorb_double(fock, size(fock))
  call report()
end program
