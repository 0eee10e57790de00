// B = U B in place, for an upper triangular U. Row i needs only the rows from i down.
#include "../blas.h"
#include "../harness.h"

NOINLINE void kernel(int n, int cols, double u[n][n], double b[n][cols]) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < cols; j++) {
      double sum = 0.0;
      for (int k = i; k < n; k++) sum += u[i][k] * b[k][j];
      b[i][j] = sum;
    }
}

int main(int argc, char **argv) {
  int n = problem_size(argc, argv, (Sizes){{8, 350000}, {120, 100}, {1100, 1}});
  size_t cells = (size_t)n * n;
  void *u = random_doubles(cells, -1, 1), *b = random_doubles(cells, -1, 1);
  restore_between_calls(b, cells * sizeof(double));
#ifdef WITH_OPENBLAS
  while (timing()) dtrmm_("R", "L", "N", "N", &n, &n, DOUBLE(1), u, &n, b, &n);
#else
  while (timing()) kernel(n, n, u, b);
#endif
  absorb_doubles(b, cells);
  return report_flops((double)cells * n);
}
