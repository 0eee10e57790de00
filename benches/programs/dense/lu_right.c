// LU factorization without pivoting, right-looking: Gaussian elimination that keeps its multipliers.
#include "../blas.h"
#include "../harness.h"

NOINLINE void kernel(int n, double *a) {
  for (int k = 0; k < n; k++)
    for (int i = k + 1; i < n; i++) {
      double factor = a[i * n + k] / a[k * n + k];
      a[i * n + k] = factor;
      for (int j = k + 1; j < n; j++) a[i * n + j] -= factor * a[k * n + j];
    }
}

int main(int argc, char **argv) {
  int n = problem_size(argc, argv, (Sizes){{8, 500000}, {150, 280}, {1800, 1}});
  size_t cells = (size_t)n * n;
  void *a = dominant_matrix(n);
  restore_between_calls(a, cells * sizeof(double));
#ifdef WITH_OPENBLAS
  int info = 0, *pivots = zeros(n, sizeof *pivots);
  while (timing()) dgetrf_(&n, &n, a, &n, pivots, &info);
  require(info == 0, "the matrix is singular");
#else
  while (timing()) kernel(n, a);
#endif
  absorb_doubles(a, cells);
  return report_flops(2.0 * cells * n / 3);
}
