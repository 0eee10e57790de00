// Cholesky factorization row by row, each entry summed in a scalar.
#include "factorization.h"

NOINLINE void kernel(int n, double *a) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j <= i; j++) {
      double sum = 0.0;
      for (int k = 0; k < j; k++) sum += a[i * n + k] * a[j * n + k];
      if (i == j)
        a[i * n + i] = sqrt(a[i * n + i] - sum);
      else
        a[i * n + j] = (a[i * n + j] - sum) / a[j * n + j];
    }
}

int main(int argc, char **argv) {
  int n = problem_size(argc, argv, (Sizes){{8, 320000}, {150, 150}, {1500, 1}});
  void *a = matrix_to_factor(n);
#ifdef WITH_OPENBLAS
  time_lapack_cholesky(n, a);
#else
  while (timing()) kernel(n, a);
#endif
  return report_cholesky(n, a);
}
