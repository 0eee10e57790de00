// y = A' (A x), the operator of a least-squares problem, as two products in a row.
#include "../harness.h"

NOINLINE void kernel(int rows, int cols, double a[rows][cols], const double x[cols], double ax[rows], double y[cols]) {
  for (int i = 0; i < rows; i++) {
    double sum = 0.0;
    for (int j = 0; j < cols; j++) sum += a[i][j] * x[j];
    ax[i] = sum;
  }
  for (int j = 0; j < cols; j++) y[j] = 0.0;
  for (int i = 0; i < rows; i++)
    for (int j = 0; j < cols; j++) y[j] += a[i][j] * ax[i];
}

int main(int argc, char **argv) {
  int n = problem_size(argc, argv, (Sizes){{10, 460000}, {250, 490}, {2500, 18}});
  int rows = n + n / 2;
  void *a = random_doubles((size_t)rows * n, -1, 1), *x = random_doubles(n, -1, 1);
  void *ax = zeros(rows, sizeof(double)), *y = zeros(n, sizeof(double));
  while (timing()) kernel(rows, n, a, x, ax, y);
  absorb_doubles(ax, rows);
  absorb_doubles(y, n);
  return report_flops(4.0 * rows * n);
}
