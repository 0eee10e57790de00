// C += A B in single precision, as outer products walked by columns; variable-length arrays.
#include "../harness.h"

NOINLINE void kernel(int n, float a[n][n], float b[n][n], float c[n][n]) {
  for (int k = 0; k < n; k++)
    for (int j = 0; j < n; j++)
      for (int i = 0; i < n; i++) c[i][j] += a[i][k] * b[k][j];
}

int main(int argc, char **argv) {
  int n = problem_size(argc, argv, (Sizes){{8, 180000}, {120, 53}, {1003, 1}});
  size_t cells = (size_t)n * n;
  void *a = random_floats(cells, -1, 1), *b = random_floats(cells, -1, 1), *c = random_floats(cells, -1, 1);
  while (timing()) kernel(n, a, b, c);
  absorb_floats(c, cells);
  return report_flops(2.0 * n * n * n);
}
