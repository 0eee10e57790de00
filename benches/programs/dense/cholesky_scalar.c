// Cholesky factorization row by row, each entry summed in a scalar.
#include "../blas.h"
#include "../harness.h"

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
