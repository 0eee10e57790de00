// Peaceman-Rachford steps for the heat equation: implicit along rows, then along columns.
#include "../harness.h"

// The tridiagonal matrix (-r, 1 + 2r, -r) is the same for every line, so `pivot` holds its factorization.
NOINLINE void kernel(int n, int steps, double r, const double pivot[n], double u[n][n], double half[n][n]) {
  for (int t = 0; t < steps; t++) {
    for (int i = 1; i < n - 1; i++) {
      for (int j = 1; j < n - 1; j++) {
        double rhs = u[i][j] + r * (u[i - 1][j] - 2.0 * u[i][j] + u[i + 1][j]);
        half[i][j] = (rhs + r * half[i][j - 1]) / pivot[j];
      }
      for (int j = n - 2; j >= 1; j--) half[i][j] += r / pivot[j] * half[i][j + 1];
    }
    for (int j = 1; j < n - 1; j++) {
      for (int i = 1; i < n - 1; i++) {
        double rhs = half[i][j] + r * (half[i][j - 1] - 2.0 * half[i][j] + half[i][j + 1]);
        u[i][j] = (rhs + r * u[i - 1][j]) / pivot[i];
      }
      for (int i = n - 2; i >= 1; i--) u[i][j] += r / pivot[i] * u[i + 1][j];
    }
  }
}

int main(int argc, char **argv) {
  int n = problem_size(argc, argv, (Sizes){{12, 3200}, {200, 3}, {1300, 1}});
  size_t cells = (size_t)n * n;
  void *u = random_doubles(cells, 1, 2), *half = zeros(cells, sizeof(double));
  memcpy(half, u, cells * sizeof(double));
  double r = uniform(0.8, 1.2), *pivot = zeros(n, sizeof *pivot);
  pivot[1] = 1.0 + 2.0 * r;
  for (int i = 2; i < n; i++) pivot[i] = 1.0 + 2.0 * r - r * r / pivot[i - 1];
  int steps = hidden(20);
  while (timing()) kernel(n, steps, r, pivot, u, half);
  absorb_doubles(u, cells);
  absorb_doubles(half, cells);
  return report();
}
