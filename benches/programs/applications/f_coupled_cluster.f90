! Quantum chemistry: the ladder and ring terms of a coupled-cluster doubles residual.
include '../harness.f90'

subroutine kernel(no, nv, t2, vvvv, ovvo, residual)
  implicit none
  integer, intent(in) :: no, nv
  double precision, intent(in) :: t2(no, no, nv, nv), vvvv(nv, nv, nv, nv), ovvo(no, nv, nv, no)
  double precision, intent(out) :: residual(no, no, nv, nv)
  double precision :: term
  integer :: i, j, k, a, b, c, d
  do b = 1, nv
    do a = 1, nv
      do j = 1, no
        do i = 1, no
          term = 0d0
          do d = 1, nv
            do c = 1, nv
              term = term + 0.5d0 * vvvv(a, b, c, d) * t2(i, j, c, d)
            end do
          end do
          do c = 1, nv
            do k = 1, no
              term = term + ovvo(k, b, c, j) * t2(i, k, a, c)
            end do
          end do
          residual(i, j, a, b) = term
        end do
      end do
    end do
  end do
end subroutine

program coupled_cluster
  use harness
  implicit none
  external :: kernel
  integer :: no, nv
  double precision, allocatable, dimension(:, :, :, :) :: t2, vvvv, ovvo, residual
  nv = problem_size(sizes=[4, 14, 38], calls=[16000, 36, 1])
  no = nv / 4 + 1
  allocate (t2(no, no, nv, nv), vvvv(nv, nv, nv, nv), ovvo(no, nv, nv, no), residual(no, no, nv, nv), source=0d0)
  call fill_double(t2, size(t2), -0.1d0, 0.1d0)
  call fill_double(vvvv, size(vvvv), -1d0, 1d0)
  call fill_double(ovvo, size(ovvo), -1d0, 1d0)
  do while (timing())
    !dir$ noinline
    call kernel(no, nv, t2, vvvv, ovvo, residual)
  end do
  call absorb_double(residual, size(residual))
  call report()
end program
