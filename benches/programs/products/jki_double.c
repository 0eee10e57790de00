// C += A B, a column at a time; flat arrays with 64-bit counters.
#include "../harness.h"

NOINLINE void kernel(long n, const double *a, const double *b, double *c) {
  for (long j = 0; j < n; j++)
    for (long k = 0; k < n; k++)
      for (long i = 0; i < n; i++) c[i * n + j] += a[i * n + k] * b[k * n + j];
}

int main(int argc, char **argv) {
  int n = problem_size(argc, argv, (Sizes){{8, 140000}, {120, 52}, {1003, 1}});
  size_t cells = (size_t)n * n;
  void *a = random_doubles(cells, -1, 1), *b = random_doubles(cells, -1, 1), *c = random_doubles(cells, -1, 1);
  while (timing()) kernel(n, a, b, c);
  absorb_doubles(c, cells);
  return report_flops(2.0 * n * n * n);
}
