// C += A' B', with the accumulator loaded from C; flat arrays.
#include "../harness.h"

NOINLINE void kernel(int n, const double *a, const double *b, double *c) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) {
      double sum = c[i * n + j];
      for (int k = 0; k < n; k++) sum += a[k * n + i] * b[j * n + k];
      c[i * n + j] = sum;
    }
}

int main(int argc, char **argv) {
  int n = problem_size(argc, argv, (Sizes){{8, 250000}, {120, 41}, {1003, 1}});
  size_t cells = (size_t)n * n;
  void *a = random_doubles(cells, -1, 1), *b = random_doubles(cells, -1, 1), *c = random_doubles(cells, -1, 1);
  while (timing()) kernel(n, a, b, c);
  absorb_doubles(c, cells);
  return report_flops(2.0 * n * n * n);
}
