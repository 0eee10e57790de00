// C = S B, where only the lower triangle of the symmetric matrix S is stored.
#include "../blas.h"
#include "../harness.h"

NOINLINE void kernel(int n, int cols, double s[n][n], double b[n][cols], double c[n][cols]) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < cols; j++) {
      double sum = 0.0;
      for (int k = 0; k <= i; k++) sum += s[i][k] * b[k][j];
      for (int k = i + 1; k < n; k++) sum += s[k][i] * b[k][j];
      c[i][j] = sum;
    }
}

int main(int argc, char **argv) {
  int n = problem_size(argc, argv, (Sizes){{8, 180000}, {120, 39}, {950, 1}});
  size_t cells = (size_t)n * n;
  void *s = random_doubles(cells, -1, 1), *b = random_doubles(cells, -1, 1), *c = zeros(cells, sizeof(double));
#ifdef WITH_OPENBLAS
  while (timing()) dsymm_("R", "U", &n, &n, DOUBLE(1), s, &n, b, &n, DOUBLE(0), c, &n);
#else
  while (timing()) kernel(n, n, s, b, c);
#endif
  absorb_doubles(c, cells);
  return report_flops(2.0 * n * n * n);
}
