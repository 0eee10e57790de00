// A batch of n independent products of 12 x 12 matrices.
#include "../harness.h"

NOINLINE void kernel(int n, int m, double a[n][m][m], double b[n][m][m], double c[n][m][m]) {
  for (int item = 0; item < n; item++)
    for (int i = 0; i < m; i++)
      for (int j = 0; j < m; j++) {
        double sum = 0.0;
        for (int k = 0; k < m; k++) sum += a[item][i][k] * b[item][k][j];
        c[item][i][j] = sum;
      }
}

int main(int argc, char **argv) {
  int n = problem_size(argc, argv, (Sizes){{4, 20000}, {200, 400}, {20000, 23}});
  int m = hidden(12);
  size_t cells = (size_t)n * m * m;
  void *a = random_doubles(cells, -1, 1), *b = random_doubles(cells, -1, 1), *c = zeros(cells, sizeof(double));
  while (timing()) kernel(n, m, a, b, c);
  absorb_doubles(c, cells);
  return report_flops(2.0 * cells * m);
}
