// Solves L x = b for a lower triangular L and one right-hand side.
#include "../harness.h"

NOINLINE void kernel(int n, double l[n][n], const double b[n], double x[n]) {
  for (int i = 0; i < n; i++) {
    double rest = b[i];
    for (int j = 0; j < i; j++) rest -= l[i][j] * x[j];
    x[i] = rest / l[i][i];
  }
}

int main(int argc, char **argv) {
  int n = problem_size(argc, argv, (Sizes){{12, 880000}, {400, 640}, {4000, 24}});
  void *l = dominant_matrix(n), *b = random_doubles(n, -1, 1), *x = zeros(n, sizeof(double));
  while (timing()) kernel(n, l, b, x);
  absorb_doubles(x, n);
  return report_flops((double)n * n);
}
