// Symmetric rank-k update of a lower triangle: C += A A'.
#include "../blas.h"
#include "../harness.h"

NOINLINE void kernel(int n, int depth, double a[n][depth], double c[n][n]) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j <= i; j++)
      for (int k = 0; k < depth; k++) c[i][j] += a[i][k] * a[j][k];
}

int main(int argc, char **argv) {
  int n = problem_size(argc, argv, (Sizes){{8, 430000}, {120, 56}, {1100, 1}});
  size_t cells = (size_t)n * n;
  void *a = random_doubles(cells, -1, 1), *c = random_doubles(cells, -1, 1);
#ifdef WITH_OPENBLAS
  while (timing()) dsyrk_("U", "T", &n, &n, DOUBLE(1), a, &n, DOUBLE(1), c, &n);
#else
  while (timing()) kernel(n, n, a, c);
#endif
  absorb_doubles(c, cells);
  return report_flops((double)cells * (n + 1));
}
