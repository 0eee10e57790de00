// Jacobi iteration for Laplace's equation, two sweeps at a time between two arrays.
#include "../harness.h"

NOINLINE void kernel(int n, int sweeps, double u[n][n], double v[n][n]) {
  for (int t = 0; t < sweeps; t += 2) {
    for (int i = 1; i < n - 1; i++)
      for (int j = 1; j < n - 1; j++) v[i][j] = 0.25 * (u[i - 1][j] + u[i + 1][j] + u[i][j - 1] + u[i][j + 1]);
    for (int i = 1; i < n - 1; i++)
      for (int j = 1; j < n - 1; j++) u[i][j] = 0.25 * (v[i - 1][j] + v[i + 1][j] + v[i][j - 1] + v[i][j + 1]);
  }
}

int main(int argc, char **argv) {
  int n = problem_size(argc, argv, (Sizes){{12, 9500}, {900, 2}, {3500, 1}});
  size_t cells = (size_t)n * n;
  void *u = random_doubles(cells, 1, 2), *v = random_doubles(cells, 1, 2);
  int sweeps = hidden(100);
  while (timing()) kernel(n, sweeps, u, v);
  absorb_doubles(u, cells);
  absorb_doubles(v, cells);
  return report();
}
