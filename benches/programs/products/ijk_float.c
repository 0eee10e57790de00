// C = A B in single precision, accumulated in memory; variable-length arrays.
#include "../blas.h"
#include "../harness.h"

NOINLINE void kernel(int n, float a[n][n], float b[n][n], float c[n][n]) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) {
      c[i][j] = 0.0f;
      for (int k = 0; k < n; k++) c[i][j] += a[i][k] * b[k][j];
    }
}

int main(int argc, char **argv) {
  int n = problem_size(argc, argv, (Sizes){{8, 230000}, {120, 27}, {1003, 1}});
  size_t cells = (size_t)n * n;
  void *a = random_floats(cells, -1, 1), *b = random_floats(cells, -1, 1), *c = random_floats(cells, -1, 1);
#ifdef WITH_OPENBLAS
  while (timing()) sgemm_("N", "N", &n, &n, &n, FLOAT(1), b, &n, a, &n, FLOAT(0), c, &n);
#else
  while (timing()) kernel(n, a, b, c);
#endif
  absorb_floats(c, cells);
  return report_flops(2.0 * n * n * n);
}
