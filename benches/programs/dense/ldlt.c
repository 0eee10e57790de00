// A = L D L' without square roots: the unit lower triangle L overwrites A, and D goes to a vector.
#include "../harness.h"

NOINLINE void kernel(int n, double a[n][n], double d[n]) {
  for (int j = 0; j < n; j++) {
    double pivot = a[j][j];
    for (int k = 0; k < j; k++) pivot -= a[j][k] * a[j][k] * d[k];
    d[j] = pivot;
    for (int i = j + 1; i < n; i++) {
      double rest = a[i][j];
      for (int k = 0; k < j; k++) rest -= a[i][k] * a[j][k] * d[k];
      a[i][j] = rest / pivot;
    }
  }
}

int main(int argc, char **argv) {
  int n = problem_size(argc, argv, (Sizes){{8, 590000}, {150, 140}, {1500, 1}});
  size_t cells = (size_t)n * n;
  void *a = dominant_matrix(n), *d = zeros(n, sizeof(double));
  restore_between_calls(a, cells * sizeof(double));
  while (timing()) kernel(n, a, d);
  absorb_doubles(a, cells);
  absorb_doubles(d, n);
  return report_flops((double)cells * n / 3);
}
