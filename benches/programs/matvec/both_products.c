// y += A x and z += A' w in one pass over A, as two-sided Lanczos needs them.
#include "../harness.h"

NOINLINE void kernel(int n, const double *a, const double *x, const double *w, double *y, double *z) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) {
      y[i] += a[i * n + j] * x[j];
      z[j] += a[i * n + j] * w[i];
    }
}

int main(int argc, char **argv) {
  int n = problem_size(argc, argv, (Sizes){{12, 280000}, {300, 140}, {3000, 8}});
  double *a = random_doubles((size_t)n * n, -1, 1), *x = random_doubles(n, -1, 1), *w = random_doubles(n, -1, 1);
  double *y = zeros(n, sizeof *y), *z = zeros(n, sizeof *z);
  while (timing()) kernel(n, a, x, w, y, z);
  absorb_doubles(y, n);
  absorb_doubles(z, n);
  return report_flops(4.0 * n * n);
}
