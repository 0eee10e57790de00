// y = A x.
#include "../harness.h"

NOINLINE void kernel(int n, double a[n][n], const double x[n], double y[n]) {
  for (int i = 0; i < n; i++) {
    double sum = 0.0;
    for (int j = 0; j < n; j++) sum += a[i][j] * x[j];
    y[i] = sum;
  }
}

int main(int argc, char **argv) {
  int n = problem_size(argc, argv, (Sizes){{12, 1000000}, {300, 530}, {3000, 24}});
  void *a = random_doubles((size_t)n * n, -1, 1), *x = random_doubles(n, -1, 1), *y = zeros(n, sizeof(double));
  while (timing()) kernel(n, a, x, y);
  absorb_doubles(y, n);
  return report_flops(2.0 * n * n);
}
