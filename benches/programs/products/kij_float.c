// C += A B in single precision, as a sum of outer products; flat arrays.
#include "../harness.h"

NOINLINE void kernel(int n, const float *a, const float *b, float *c) {
  for (int k = 0; k < n; k++)
    for (int i = 0; i < n; i++)
      for (int j = 0; j < n; j++) c[i * n + j] += a[i * n + k] * b[k * n + j];
}

int main(int argc, char **argv) {
  int n = problem_size(argc, argv, (Sizes){{8, 520000}, {120, 400}, {1003, 4}});
  size_t cells = (size_t)n * n;
  void *a = random_floats(cells, -1, 1), *b = random_floats(cells, -1, 1), *c = random_floats(cells, -1, 1);
  while (timing()) kernel(n, a, b, c);
  absorb_floats(c, cells);
  return report_flops(2.0 * n * n * n);
}
