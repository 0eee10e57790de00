// LU factorization without pivoting, left-looking: each column takes the updates of all columns before it.
#include "../blas.h"
#include "../harness.h"

NOINLINE void kernel(int n, double a[n][n]) {
  for (int j = 0; j < n; j++) {
    for (int k = 0; k < j; k++)
      for (int i = k + 1; i < n; i++) a[i][j] -= a[i][k] * a[k][j];
    for (int i = j + 1; i < n; i++) a[i][j] /= a[j][j];
  }
}

int main(int argc, char **argv) {
  int n = problem_size(argc, argv, (Sizes){{8, 290000}, {150, 80}, {1100, 1}});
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
