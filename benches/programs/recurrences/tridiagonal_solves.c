// Solves many independent tridiagonal systems, one per row, by the Thomas algorithm.
#include "../harness.h"

NOINLINE void kernel(int systems, int n, double lower[systems][n], double diagonal[systems][n],
                     double upper[systems][n], double rhs[systems][n], double x[systems][n], double ratio[n]) {
  for (int s = 0; s < systems; s++) {
    ratio[0] = upper[s][0] / diagonal[s][0];
    x[s][0] = rhs[s][0] / diagonal[s][0];
    for (int i = 1; i < n; i++) {
      double pivot = diagonal[s][i] - lower[s][i] * ratio[i - 1];
      ratio[i] = upper[s][i] / pivot;
      x[s][i] = (rhs[s][i] - lower[s][i] * x[s][i - 1]) / pivot;
    }
    for (int i = n - 2; i >= 0; i--) x[s][i] -= ratio[i] * x[s][i + 1];
  }
}

int main(int argc, char **argv) {
  int n = problem_size(argc, argv, (Sizes){{12, 100000}, {140, 370}, {1500, 19}});
  size_t cells = (size_t)n * n;
  void *lower = random_doubles(cells, -1, 1), *diagonal = random_doubles(cells, 3, 4);
  void *upper = random_doubles(cells, -1, 1), *rhs = random_doubles(cells, -1, 1);
  void *x = zeros(cells, sizeof(double)), *ratio = zeros(n, sizeof(double));
  while (timing()) kernel(n, n, lower, diagonal, upper, rhs, x, ratio);
  absorb_doubles(x, cells);
  absorb_doubles(ratio, n);
  return report();
}
