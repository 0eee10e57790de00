! Fortran whose arrays are reached through pointers, sections and array intrinsics.
!@ options: force
!@ flags: -mllvm -inline-threshold=0
!@ remark: sections.f90:19:5: remark: optimized
!@ remark: sections.f90:35:5: remark: optimized
!@ remark: sections.f90:45:5: remark: optimized
!@ remark: sections.f90:55:5: remark: optimized
!@ remark: sections.f90:67:5: remark: optimized
!@ remark: sections.f90:80:5: remark: optimized
module kernels
  implicit none
contains
  subroutine pointer_swap(n, steps, a, b)
    integer :: n, steps, t, i, j
    real(8), target :: a(n, n), b(n, n)
    real(8), pointer, contiguous :: now(:, :), next(:, :), old(:, :)
    now => a
    next => b
    do t = 1, steps
      do j = 2, n - 1
        do i = 2, n - 1
          next(i, j) = 0.5d0 * (now(i - 1, j) + now(i, j + 1))
        end do
      end do
      old => now
      now => next
      next => old
    end do
  end subroutine

  subroutine dots(c, a)
    real(8), intent(inout) :: c(:, :)
    real(8), intent(in) :: a(:, :)
    integer :: i, j
    do j = 1, size(c, 2)
      do i = 1, size(c, 1)
        c(i, j) = dot_product(a(i, :), a(:, j)) + maxval(a(:, i))
      end do
    end do
  end subroutine

  subroutine ring(n, c, a)
    integer :: n, i, j
    real(8) :: c(0:n - 1, 0:n - 1), a(0:n - 1, 0:n - 1)
    do j = 0, n - 1
      do i = 0, n - 1
        c(i, j) = c(i, j) + a(mod(i + 1, n), j) + a(i, modulo(j - 1, n))
      end do
    end do
  end subroutine

  subroutine backward(n, c, a)
    integer :: n, i, j
    real(8) :: c(n, n), a(n, n)
    do j = 1, n
      do i = n, 1, -1
        c(i, j) = c(i, j) / (1 + a(i, i))
        c(1:i - 1, j) = c(1:i - 1, j) - 0.01d0 * c(i, j) * a(1:i - 1, i)
      end do
    end do
  end subroutine

  subroutine allocated_copy(steps, a, b)
    integer :: n, steps, t, i, j
    real(8), allocatable :: a(:, :), b(:, :)
    n = size(a, 1)
    do t = 1, steps
      do j = 2, n - 1
        do i = 2, n - 1
          b(i, j) = 0.5d0 * (a(i - 1, j) + a(i, j + 1))
        end do
      end do
      a(:, :) = b
    end do
  end subroutine

  subroutine cube(n, steps, a, b)
    integer :: n, steps, t, i, j, k
    real(8) :: a(n, n, n), b(n, n, n)
    do t = 1, steps
      do k = 2, n - 1
        do j = 2, n - 1
          do i = 2, n - 1
            b(i, j, k) = 0.5d0 * (a(i - 1, j, k - 1) + a(i, j + 1, k))
          end do
        end do
      end do
      a = b
    end do
  end subroutine
end module

program sections
  use kernels
  implicit none
  real(8), allocatable :: u(:, :), v(:, :)
  integer :: n, i, j
  n = 21 + command_argument_count()
  u = reshape([((mod(i * i + j, 11) / 8d0, i=1, n), j=1, n)], [n, n])
  v = transpose(u)
  call pointer_swap(n, n / 4, u, v)
  print *, u
  call dots(u, v)
  call ring(n, u, v)
  call backward(n, u, v)
  print *, u
  call allocated_copy(n / 4, u, v)
  call cube(n / 3, n / 4, u, v)
  print *, u
end program
