// C += A B at sizes whose rows all fall into the same few cache sets.
#include "../blas.h"
#include "../harness.h"

NOINLINE void kernel(int n, const double *a, const double *b, double *c) {
  for (int i = 0; i < n; i++)
    for (int k = 0; k < n; k++)
      for (int j = 0; j < n; j++) c[i * n + j] += a[i * n + k] * b[k * n + j];
}

int main(int argc, char **argv) {
  int n = problem_size(argc, argv, (Sizes){{16, 57000}, {128, 200}, {1024, 2}});
  size_t cells = (size_t)n * n;
  double *a = random_doubles(cells, -1, 1), *b = random_doubles(cells, -1, 1), *c = random_doubles(cells, -1, 1);
#ifdef WITH_OPENBLAS
  while (timing()) dgemm_("N", "N", &n, &n, &n, DOUBLE(1), b, &n, a, &n, DOUBLE(1), c, &n);
#else
  while (timing()) kernel(n, a, b, c);
#endif
  absorb_doubles(c, cells);
  return report_flops(2.0 * n * n * n);
}
