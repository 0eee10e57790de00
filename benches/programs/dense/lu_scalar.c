// LU factorization without pivoting by Doolittle's method: a row of U, then a column of L, summed in scalars.
#include "../blas.h"
#include "../harness.h"

NOINLINE void kernel(int n, double a[n][n]) {
  for (int p = 0; p < n; p++) {
    for (int j = p; j < n; j++) {
      double rest = a[p][j];
      for (int k = 0; k < p; k++) rest -= a[p][k] * a[k][j];
      a[p][j] = rest;
    }
    for (int i = p + 1; i < n; i++) {
      double rest = a[i][p];
      for (int k = 0; k < p; k++) rest -= a[i][k] * a[k][p];
      a[i][p] = rest / a[p][p];
    }
  }
}

int main(int argc, char **argv) {
  int n = problem_size(argc, argv, (Sizes){{8, 430000}, {150, 77}, {1300, 1}});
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
