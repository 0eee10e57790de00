// Gauss-Seidel sweeps for Laplace's equation with the nine-point stencil.
#include "../harness.h"

NOINLINE void kernel(int n, int sweeps, double u[n][n]) {
  for (int t = 0; t < sweeps; t++)
    for (int i = 1; i < n - 1; i++)
      for (int j = 1; j < n - 1; j++)
        u[i][j] = 0.2 * (u[i - 1][j] + u[i][j - 1] + u[i][j + 1] + u[i + 1][j]) +
                  0.05 * (u[i - 1][j - 1] + u[i - 1][j + 1] + u[i + 1][j - 1] + u[i + 1][j + 1]);
}

int main(int argc, char **argv) {
  int n = problem_size(argc, argv, (Sizes){{12, 8300}, {300, 5}, {2200, 1}});
  size_t cells = (size_t)n * n;
  void *u = random_doubles(cells, 1, 2);
  int sweeps = hidden(30);
  while (timing()) kernel(n, sweeps, u);
  absorb_doubles(u, cells);
  return report();
}
