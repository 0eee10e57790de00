// LU factorization without pivoting by Doolittle's method: a row of U, then a column of L, summed in scalars.
#include "factorization.h"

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
  void *a = matrix_to_factor(n);
#ifdef WITH_OPENBLAS
  time_lapack_lu(n, a);
#else
  while (timing()) kernel(n, a);
#endif
  return report_lu(n, a);
}
