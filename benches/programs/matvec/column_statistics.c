// The mean and the variance of each column, in two passes.
#include "../harness.h"

NOINLINE void kernel(int rows, int cols, double x[rows][cols], double mean[cols], double variance[cols]) {
  for (int j = 0; j < cols; j++) {
    double sum = 0.0, squares = 0.0;
    for (int i = 0; i < rows; i++) sum += x[i][j];
    mean[j] = sum / rows;
    for (int i = 0; i < rows; i++) squares += (x[i][j] - mean[j]) * (x[i][j] - mean[j]);
    variance[j] = squares / (rows - 1);
  }
}

int main(int argc, char **argv) {
  int n = problem_size(argc, argv, (Sizes){{8, 520000}, {210, 300}, {2100, 11}});
  int rows = 2 * n;
  void *x = random_doubles((size_t)rows * n, 0, 10);
  void *mean = zeros(n, sizeof(double)), *variance = zeros(n, sizeof(double));
  while (timing()) kernel(rows, n, x, mean, variance);
  absorb_doubles(mean, n);
  absorb_doubles(variance, n);
  return report();
}
