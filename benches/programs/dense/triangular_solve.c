// Solves L X = B in place by forward substitution, one right-hand side after another.
#include "../blas.h"
#include "../harness.h"

NOINLINE void kernel(int n, int sides, double l[n][n], double b[n][sides]) {
  for (int j = 0; j < sides; j++)
    for (int i = 0; i < n; i++) {
      double rest = b[i][j];
      for (int k = 0; k < i; k++) rest -= l[i][k] * b[k][j];
      b[i][j] = rest / l[i][i];
    }
}

int main(int argc, char **argv) {
  int n = problem_size(argc, argv, (Sizes){{8, 180000}, {120, 99}, {1100, 1}});
  size_t cells = (size_t)n * n;
  void *l = dominant_matrix(n), *b = random_doubles(cells, -1, 1);
  restore_between_calls(b, cells * sizeof(double));
#ifdef WITH_OPENBLAS
  while (timing()) dtrsm_("R", "U", "N", "N", &n, &n, DOUBLE(1), l, &n, b, &n);
#else
  while (timing()) kernel(n, n, l, b);
#endif
  absorb_doubles(b, cells);
  return report_flops((double)cells * n);
}
