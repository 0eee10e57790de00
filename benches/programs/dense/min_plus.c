// The min-plus product: the cheapest way from i to j by one edge of A and one of B.
#include "../harness.h"

NOINLINE void kernel(int n, const float *a, const float *b, float *c) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) {
      float best = INFINITY;
      for (int k = 0; k < n; k++) {
        float cost = a[i * n + k] + b[k * n + j];
        if (cost < best) best = cost;
      }
      c[i * n + j] = best;
    }
}

int main(int argc, char **argv) {
  int n = problem_size(argc, argv, (Sizes){{8, 260000}, {150, 25}, {1003, 1}});
  size_t cells = (size_t)n * n;
  float *a = random_floats(cells, 1, 100), *b = random_floats(cells, 1, 100), *c = zeros(cells, sizeof *c);
  while (timing()) kernel(n, a, b, c);
  absorb_floats(c, cells);
  return report();
}
