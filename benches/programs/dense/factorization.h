// The input, the LAPACK calls and the output that the factorization programs share.
#ifndef POLYNEST_FACTORIZATION_H
#define POLYNEST_FACTORIZATION_H

#include "../blas.h"
#include "../harness.h"

// An n x n matrix that needs no pivoting, and is put back between calls.
static inline void *matrix_to_factor(int n) {
  void *a = dominant_matrix(n);
  restore_between_calls(a, (size_t)n * n * sizeof(double));
  return a;
}

static inline void time_lapack_cholesky(int n, void *a) {
  int info = 0;
  while (timing()) dpotrf_("U", &n, a, &n, &info);
  require(info == 0, "the matrix is not positive definite");
}

static inline void time_lapack_lu(int n, void *a) {
  int info = 0, *pivots = zeros(n, sizeof *pivots);
  while (timing()) dgetrf_(&n, &n, a, &n, pivots, &info);
  require(info == 0, "the matrix is singular");
}

// Each triangle that a factorization computes takes n^3 / 3 operations.
static inline int report_factors(int n, const void *a, int triangles) {
  absorb_doubles(a, (size_t)n * n);
  return report_flops((double)triangles * n * n * n / 3);
}

static inline int report_cholesky(int n, const void *a) { return report_factors(n, a, 1); }
static inline int report_lu(int n, const void *a) { return report_factors(n, a, 2); }

#endif
