// The lower triangle of a Gram matrix in single precision: C = A A'.
#include "../blas.h"
#include "../harness.h"

NOINLINE void kernel(int n, int depth, const float *a, float *c) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j <= i; j++) {
      float dot = 0.0f;
      for (int k = 0; k < depth; k++) dot += a[i * depth + k] * a[j * depth + k];
      c[i * n + j] = dot;
    }
}

int main(int argc, char **argv) {
  int n = problem_size(argc, argv, (Sizes){{8, 470000}, {150, 38}, {1100, 1}});
  size_t cells = (size_t)n * n;
  float *a = random_floats(cells, -1, 1), *c = zeros(cells, sizeof *c);
#ifdef WITH_OPENBLAS
  while (timing()) ssyrk_("U", "T", &n, &n, FLOAT(1), a, &n, FLOAT(0), c, &n);
#else
  while (timing()) kernel(n, n, a, c);
#endif
  absorb_floats(c, cells);
  return report_flops((double)cells * (n + 1));
}
