// Modified Gram-Schmidt, left-looking: each column of Q is made orthogonal to those before it, then normalized.
#include "../harness.h"

NOINLINE void kernel(int rows, int n, double q[rows][n], double r[n][n]) {
  for (int j = 0; j < n; j++) {
    for (int k = 0; k < j; k++) {
      double dot = 0.0;
      for (int i = 0; i < rows; i++) dot += q[i][k] * q[i][j];
      r[k][j] = dot;
      for (int i = 0; i < rows; i++) q[i][j] -= dot * q[i][k];
    }
    double squares = 0.0;
    for (int i = 0; i < rows; i++) squares += q[i][j] * q[i][j];
    double norm = sqrt(squares);
    r[j][j] = norm;
    for (int i = 0; i < rows; i++) q[i][j] /= norm;
  }
}

int main(int argc, char **argv) {
  int n = problem_size(argc, argv, (Sizes){{8, 89000}, {110, 34}, {750, 1}});
  int rows = n + n / 4;
  void *q = random_doubles((size_t)rows * n, -1, 1), *r = zeros((size_t)n * n, sizeof(double));
  restore_between_calls(q, (size_t)rows * n * sizeof(double));
  while (timing()) kernel(rows, n, q, r);
  absorb_doubles(q, (size_t)rows * n);
  absorb_doubles(r, (size_t)n * n);
  return report_flops(2.0 * rows * n * n);
}
