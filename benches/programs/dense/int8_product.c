// A product of 8-bit matrices, accumulated in 32 bits.
#include "../harness.h"

NOINLINE void kernel(int n, const int8_t *a, const int8_t *b, int32_t *c) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) {
      int32_t sum = 0;
      for (int k = 0; k < n; k++) sum += a[i * n + k] * b[k * n + j];
      c[i * n + j] = sum;
    }
}

int main(int argc, char **argv) {
  int n = problem_size(argc, argv, (Sizes){{12, 61000}, {200, 20}, {1100, 1}});
  size_t cells = (size_t)n * n;
  int8_t *a = random_bytes(cells, 256), *b = random_bytes(cells, 256);
  int32_t *c = zeros(cells, sizeof *c);
  while (timing()) kernel(n, a, b, c);
  absorb_ints(c, cells);
  return report();
}
