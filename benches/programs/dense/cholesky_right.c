// Cholesky factorization, right-looking: each finished column updates the trailing triangle.
#include "../blas.h"
#include "../harness.h"

NOINLINE void kernel(int n, double a[n][n]) {
  for (int k = 0; k < n; k++) {
    a[k][k] = sqrt(a[k][k]);
    for (int i = k + 1; i < n; i++) a[i][k] /= a[k][k];
    for (int i = k + 1; i < n; i++)
      for (int j = k + 1; j <= i; j++) a[i][j] -= a[i][k] * a[j][k];
  }
}

int main(int argc, char **argv) {
  int n = problem_size(argc, argv, (Sizes){{8, 250000}, {150, 140}, {1300, 1}});
  size_t cells = (size_t)n * n;
  void *a = dominant_matrix(n);
  restore_between_calls(a, cells * sizeof(double));
#ifdef WITH_OPENBLAS
  int info = 0;
  while (timing()) dpotrf_("U", &n, a, &n, &info);
  require(info == 0, "the matrix is not positive definite");
#else
  while (timing()) kernel(n, a);
#endif
  absorb_doubles(a, cells);
  return report_flops((double)cells * n / 3);
}
