! Everyday Fortran.
!@ options: force
!@ flags: -mllvm -inline-threshold=0
!@ remark: shapes.f90:24:5: remark: optimized
!@ remark: shapes.f90:35:5: remark: optimized
!@ remark: shapes.f90:48:5: remark: optimized
!@ remark: shapes.f90:60:5: remark: optimized
!@ remark: shapes.f90:71:5: remark: optimized
!@ remark: shapes.f90:80:5: remark: optimized
!@ remark: shapes.f90:92:5: remark: optimized
!@ remark: shapes.f90:102:5: remark: optimized
!@ remark: shapes.f90:112:5: remark: optimized
module kernels
  implicit none
  real(8), allocatable :: u(:, :), v(:, :)
  type field
    integer :: n
    real(8), allocatable :: now(:, :), next(:, :)
  end type
contains
  subroutine assumed_shape(c, a)
    real(8) :: c(:, :), a(:, :)
    integer :: i, j, k
    do j = 1, size(c, 2)
      do k = 1, size(a, 2)
        do i = 1, size(c, 1)
          c(i, j) = c(i, j) + a(i, k) * a(k, j)
        end do
      end do
    end do
  end subroutine

  subroutine module_arrays(n, steps)
    integer :: n, steps, t, i, j
    do t = 1, steps
      do j = 2, n - 1
        do i = 2, n - 1
          v(i, j) = 0.5d0 * (u(i - 1, j) + u(i, j + 1))
        end do
      end do
      u(2:n - 1, 2:n - 1) = v(2:n - 1, 2:n - 1)
    end do
  end subroutine

  subroutine derived_type(f)
    type(field) :: f
    integer :: i, j, k
    do j = 1, f%n
      do i = 1, f%n
        do k = 1, f%n
          f%next(i, j) = f%next(i, j) + f%now(k, i) * f%now(k, j)
        end do
      end do
    end do
  end subroutine

  subroutine array_syntax(n, c, a)
    integer :: n, j, k
    real(8) :: c(n, n), a(n, n)
    do j = 1, n
      c(:, j) = 0
      do k = 1, n
        c(:, j) = c(:, j) + a(:, k) * a(k, j)
      end do
    end do
  end subroutine

  subroutine whole_copy(n, steps, a, b)
    integer :: n, steps, t
    real(8) :: a(n, n), b(n, n)
    do t = 1, steps
      b(2:n - 1, 2:n - 1) = 0.5d0 * (a(1:n - 2, 2:n - 1) + a(2:n - 1, 3:n))
      a = b
    end do
  end subroutine

  subroutine complex_product(n, c, a)
    integer :: n, i, j, k
    complex(8) :: c(n, n), a(n, n)
    do j = 1, n
      do k = 1, n
        do i = 1, n
          c(i, j) = c(i, j) + a(i, k) * conjg(a(j, k))
        end do
      end do
    end do
  end subroutine

  subroutine powers(n, c, a)
    integer :: n, i, j
    real(8) :: c(n, n), a(n, n)
    do j = 1, n
      do i = 1, n
        c(i, j) = a(i, j)**2 + a(j, i)**3 + nint(a(i, j)) + sign(1d0, a(j, i))
      end do
    end do
  end subroutine

  subroutine row_sums(n, c, a)
    integer :: n, i, j
    real(8) :: c(n, n), a(n, n)
    do j = 1, n
      do i = 1, n
        c(i, j) = sum(abs(a(:, i) - a(:, j)))
      end do
    end do
  end subroutine

  subroutine masked(n, c, a)
    integer :: n, i, j
    real(8) :: c(n, n), a(n, n)
    do concurrent(j=1:n, i=1:n)
      if (a(j, i) > 0.3d0) c(i, j) = max(c(i, j), a(j, i))
    end do
  end subroutine
end module

program shapes
  use kernels
  implicit none
  type(field) :: f
  complex(8), allocatable :: y(:, :), z(:, :)
  integer :: n, i, j
  n = 21 + command_argument_count()
  u = reshape([((mod(i * i + j, 11) / 8d0, i=1, n), j=1, n)], [n, n])
  v = transpose(u)
  f = field(n, u, v)
  y = cmplx(u, v, 8)
  z = y
  call assumed_shape(u, v)
  call module_arrays(n, n / 4)
  call whole_copy(n, n / 4, u, v)
  call derived_type(f)
  call complex_product(n, y, z)
  print *, u, f%next, y
  call array_syntax(n, u, v)
  print *, u
  call powers(n, u, v)
  print *, u
  call row_sums(n, u, v)
  call masked(n, u, v)
  print *, u
end program
