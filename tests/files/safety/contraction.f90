! Under flang's default contraction, the same products are fused as without the plugin.
!@ flags: -ffp-contract=fast
!@ march: native x86-64-v3 x86-64
!@ options: force
!@ fast: shared hoisted both staged ahead
module kernels
contains
  ! A product with two users is not fused.
  subroutine shared(n, a, b, c, d)
    real(8) :: a(n,n), b(n,n), c(n,n), d(n,n), s
    do j = 1, n; do i = 1, n; do k = 1, n
      s = a(i,k) * b(k,j)
      c(i,j) = c(i,j) + s
      d(i,j) = d(i,j) - s
    end do; end do; end do
  end

  ! Nor is one that leaves the loop of its sum.
  subroutine hoisted(n, a, b, c, d)
    real(8) :: a(n,n), b(n,n), c(n,n), d(n,n)
    do j = 1, n; do k = 1, n; do i = 1, n
      c(i,j) = c(i,j) + a(i,k) / (b(k,j) * d(k,j) + b(i,k))
    end do; end do; end do
  end

  ! Of two products, one is.
  subroutine both(n, a, b, c, d)
    real(8) :: a(n,n), b(n,n), c(n,n), d(n,n)
    do j = 1, n; do k = 1, n; do i = 1, n
      c(i,j) = c(i,j) + (a(i,k) * b(k,j) - b(i,k) * d(k,j))
    end do; end do; end do
  end

  ! A product that reaches its sum through memory is not.
  subroutine staged(n, a, b, c, d)
    real(8) :: a(n,n), b(n,n), c(n,n), d(n,n), t(n)
    do j = 1, n; do k = 1, n
      t = a(:,k) * b(k,j)
      c(:,j) = c(:,j) + t
    end do; end do
  end

  ! The code ahead of a nest is fused as ever.
  subroutine ahead(n, a, b, c, d)
    real(8) :: a(n,n), b(n,n), c(n,n), d(n,n), p, q
    p = n / 77d0
    q = p * 1.3d0 - p * p
    do j = 1, n; do k = 1, n; do i = 1, n
      c(i,j) = c(i,j) + q * a(i,k) * b(k,j)
    end do; end do; end do
  end
end

program contraction
  use kernels
  call run(shared); call run(hoisted); call run(both); call run(staged); call run(ahead)
contains
  subroutine run(kernel)
    procedure(shared) :: kernel
    real(8), allocatable :: a(:,:), b(:,:), c(:,:), d(:,:)
    n = 99 + command_argument_count()
    a = reshape([(1d0 / (3 + mod(i, 101)), i = 1, n * n)], [n, n])
    b = transpose(a); c = a / 7; d = b / 3
    !dir$ noinline
    call kernel(n, a, b, c, d)
    print *, iparity(transfer(c, [0_8])), iparity(transfer(d, [0_8]))
  end
end
