// Cholesky factorization, right-looking: each finished column updates the trailing triangle.
#include "factorization.h"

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
  void *a = matrix_to_factor(n);
#ifdef WITH_OPENBLAS
  time_lapack_cholesky(n, a);
#else
  while (timing()) kernel(n, a);
#endif
  return report_cholesky(n, a);
}
