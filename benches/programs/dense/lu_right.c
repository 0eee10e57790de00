// LU factorization without pivoting, right-looking: Gaussian elimination that keeps its multipliers.
#include "factorization.h"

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
  void *a = matrix_to_factor(n);
#ifdef WITH_OPENBLAS
  time_lapack_lu(n, a);
#else
  while (timing()) kernel(n, a);
#endif
  return report_lu(n, a);
}
