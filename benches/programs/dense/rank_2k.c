// Symmetric rank-2k update of an upper triangle: C += A B' + B A'.
#include "../blas.h"
#include "../harness.h"

NOINLINE void kernel(int n, int depth, double a[n][depth], double b[n][depth], double c[n][n]) {
  for (int i = 0; i < n; i++)
    for (int j = i; j < n; j++) {
      double sum = 0.0;
      for (int k = 0; k < depth; k++) sum += a[i][k] * b[j][k] + b[i][k] * a[j][k];
      c[i][j] += sum;
    }
}

int main(int argc, char **argv) {
  int n = problem_size(argc, argv, (Sizes){{8, 220000}, {120, 78}, {1003, 1}});
  size_t cells = (size_t)n * n;
  void *a = random_doubles(cells, -1, 1), *b = random_doubles(cells, -1, 1), *c = random_doubles(cells, -1, 1);
#ifdef WITH_OPENBLAS
  while (timing()) dsyr2k_("L", "T", &n, &n, DOUBLE(1), a, &n, b, &n, DOUBLE(1), c, &n);
#else
  while (timing()) kernel(n, n, a, b, c);
#endif
  absorb_doubles(c, cells);
  return report_flops(2.0 * cells * (n + 1));
}
