! A whole-array assignment is a copy unless it reallocates, and flang's own temporaries are made once.
!@ options: force
!@ flags: -mllvm -inline-threshold=0
!@ fast: relax overlapping
!@ failed: does not reallocate
module kernels
  implicit none
contains
  subroutine relax(n, u, v)
    integer :: n, t
    real(8), allocatable :: u(:, :), v(:, :)
    do t = 1, n / 4
      v(2:n - 1, 2:n - 1) = 0.5d0 * (u(1:n - 2, 2:n - 1) + u(2:n - 1, 3:n))
      u = v
    end do
  end subroutine

  subroutine overlapping(n, u)
    integer :: n, t
    real(8) :: u(n, n)
    do t = 1, n / 4
      u(2:n - 1, 2:n - 1) = 0.5d0 * (u(1:n - 2, 2:n - 1) + u(2:n - 1, 3:n))
    end do
  end subroutine
end module

program assignments
  use kernels
  implicit none
  integer, volatile :: n = 45
  real(8), allocatable :: u(:, :), v(:, :)
  integer :: i, margin
  do margin = 0, 2
    u = reshape([(mod(i, 17) / 7d0, i=1, (n + margin / 2)**2)], [n + margin / 2, n + margin / 2])
    allocate (v(1 - mod(margin, 2):n, n), source=1d0)
    call relax(n, u, v)
    call overlapping(n, u)
    print *, lbound(u), ubound(u), u
    deallocate (u, v)
  end do
end program
