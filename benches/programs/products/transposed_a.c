// C = A' B, cleared first and then accumulated in memory; variable-length arrays.
#include "../harness.h"

NOINLINE void kernel(int n, double a[n][n], double b[n][n], double c[n][n]) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) c[i][j] = 0.0;
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      for (int k = 0; k < n; k++) c[i][j] += a[k][i] * b[k][j];
}

int main(int argc, char **argv) {
  int n = problem_size(argc, argv, (Sizes){{8, 230000}, {120, 28}, {1003, 1}});
  size_t cells = (size_t)n * n;
  void *a = random_doubles(cells, -1, 1), *b = random_doubles(cells, -1, 1), *c = random_doubles(cells, -1, 1);
  while (timing()) kernel(n, a, b, c);
  absorb_doubles(c, cells);
  return report_flops(2.0 * n * n * n);
}
