// C = alpha A B + beta C for rectangular matrices with leading dimensions.
#include "../harness.h"

NOINLINE void kernel(int rows, int cols, int depth, double alpha, const double *a, int lda, const double *b, int ldb,
                     double beta, double *c, int ldc) {
  for (int i = 0; i < rows; i++)
    for (int j = 0; j < cols; j++) {
      double sum = 0.0;
      for (int k = 0; k < depth; k++) sum += a[i * lda + k] * b[k * ldb + j];
      c[i * ldc + j] = alpha * sum + beta * c[i * ldc + j];
    }
}

int main(int argc, char **argv) {
  int n = problem_size(argc, argv, (Sizes){{8, 230000}, {120, 43}, {1003, 1}});
  int cols = n + n / 8, depth = n - n / 8, lda = depth + 3, ldb = cols + 5, ldc = cols + 1;
  double *a = random_doubles((size_t)n * lda, -1, 1), *b = random_doubles((size_t)depth * ldb, -1, 1);
  double *c = random_doubles((size_t)n * ldc, -1, 1);
  double alpha = uniform(1, 2), beta = uniform(0.25, 0.75);
  while (timing()) kernel(n, cols, depth, alpha, a, lda, b, ldb, beta, c, ldc);
  absorb_doubles(c, (size_t)n * ldc);
  return report_flops(2.0 * n * cols * depth);
}
