// A tall, skinny matrix times a small square one: a change of basis for n short vectors.
#include "../blas.h"
#include "../harness.h"

NOINLINE void kernel(int n, int width, double a[n][width], double b[width][width], double c[n][width]) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < width; j++) {
      double sum = 0.0;
      for (int k = 0; k < width; k++) sum += a[i][k] * b[k][j];
      c[i][j] = sum;
    }
}

int main(int argc, char **argv) {
  int n = problem_size(argc, argv, (Sizes){{8, 280000}, {1000, 250}, {200000, 7}});
  int width = hidden(n < 24 ? n : 24);
  size_t cells = (size_t)n * width;
  void *a = random_doubles(cells, -1, 1), *b = random_doubles(width * width, -1, 1), *c = zeros(cells, sizeof(double));
#ifdef WITH_OPENBLAS
  while (timing()) dgemm_("N", "N", &width, &n, &width, DOUBLE(1), b, &width, a, &width, DOUBLE(0), c, &width);
#else
  while (timing()) kernel(n, width, a, b, c);
#endif
  absorb_doubles(c, cells);
  return report_flops(2.0 * cells * width);
}
