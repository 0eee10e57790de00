// D = (A B) C through a temporary matrix.
#include "../harness.h"

NOINLINE void kernel(int n, double a[n][n], double b[n][n], double c[n][n], double ab[n][n], double d[n][n]) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) {
      double sum = 0.0;
      for (int k = 0; k < n; k++) sum += a[i][k] * b[k][j];
      ab[i][j] = sum;
    }
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) {
      double sum = 0.0;
      for (int k = 0; k < n; k++) sum += ab[i][k] * c[k][j];
      d[i][j] = sum;
    }
}

int main(int argc, char **argv) {
  int n = problem_size(argc, argv, (Sizes){{8, 130000}, {100, 37}, {850, 1}});
  size_t cells = (size_t)n * n;
  void *a = random_doubles(cells, -1, 1), *b = random_doubles(cells, -1, 1), *c = random_doubles(cells, -1, 1);
  void *ab = zeros(cells, sizeof(double)), *d = zeros(cells, sizeof(double));
  while (timing()) kernel(n, a, b, c, ab, d);
  absorb_doubles(ab, cells);
  absorb_doubles(d, cells);
  return report_flops(4.0 * n * n * n);
}
