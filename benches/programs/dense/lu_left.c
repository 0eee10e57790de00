// LU factorization without pivoting, left-looking: each column takes the updates of all columns before it.
#include "factorization.h"

NOINLINE void kernel(int n, double a[n][n]) {
  for (int j = 0; j < n; j++) {
    for (int k = 0; k < j; k++)
      for (int i = k + 1; i < n; i++) a[i][j] -= a[i][k] * a[k][j];
    for (int i = j + 1; i < n; i++) a[i][j] /= a[j][j];
  }
}

int main(int argc, char **argv) {
  int n = problem_size(argc, argv, (Sizes){{8, 290000}, {150, 80}, {1100, 1}});
  void *a = matrix_to_factor(n);
#ifdef WITH_OPENBLAS
  time_lapack_lu(n, a);
#else
  while (timing()) kernel(n, a);
#endif
  return report_lu(n, a);
}
