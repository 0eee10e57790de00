// Cholesky factorization, left-looking: each column takes the updates of all columns before it.
#include "../blas.h"
#include "../harness.h"

NOINLINE void kernel(int n, double a[n][n]) {
  for (int j = 0; j < n; j++) {
    for (int k = 0; k < j; k++)
      for (int i = j; i < n; i++) a[i][j] -= a[i][k] * a[j][k];
    a[j][j] = sqrt(a[j][j]);
    for (int i = j + 1; i < n; i++) a[i][j] /= a[j][j];
  }
}

int main(int argc, char **argv) {
  int n = problem_size(argc, argv, (Sizes){{8, 340000}, {150, 150}, {1300, 1}});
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
