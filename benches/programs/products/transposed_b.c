// C = A B' in single precision, by dot products of rows; flat arrays with unsigned 64-bit counters.
#include "../harness.h"

NOINLINE void kernel(size_t n, const float *a, const float *b, float *c) {
  for (size_t i = 0; i < n; i++)
    for (size_t j = 0; j < n; j++) {
      float sum = 0.0f;
      for (size_t k = 0; k < n; k++) sum += a[i * n + k] * b[j * n + k];
      c[i * n + j] = sum;
    }
}

int main(int argc, char **argv) {
  int n = problem_size(argc, argv, (Sizes){{8, 270000}, {120, 42}, {1003, 1}});
  size_t cells = (size_t)n * n;
  void *a = random_floats(cells, -1, 1), *b = random_floats(cells, -1, 1), *c = random_floats(cells, -1, 1);
  while (timing()) kernel(n, a, b, c);
  absorb_floats(c, cells);
  return report_flops(2.0 * n * n * n);
}
