// y = A' x in single precision, a column at a time.
#include "../harness.h"

NOINLINE void kernel(int n, const float *a, const float *x, float *y) {
  for (int j = 0; j < n; j++) {
    y[j] = 0.0f;
    for (int i = 0; i < n; i++) y[j] += a[i * n + j] * x[i];
  }
}

int main(int argc, char **argv) {
  int n = problem_size(argc, argv, (Sizes){{12, 920000}, {400, 250}, {4000, 11}});
  float *a = random_floats((size_t)n * n, -1, 1), *x = random_floats(n, -1, 1), *y = zeros(n, sizeof *y);
  while (timing()) kernel(n, a, x, y);
  absorb_floats(y, n);
  return report_flops(2.0 * n * n);
}
