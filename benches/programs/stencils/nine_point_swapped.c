// Diffusion with the nine-point Laplacian; the two buffers trade places after each step.
#include "../harness.h"

NOINLINE void kernel(int n, int steps, double rate, double (*u)[n], double (*next)[n]) {
  for (int t = 0; t < steps; t++) {
    for (int i = 1; i < n - 1; i++)
      for (int j = 1; j < n - 1; j++) {
        double sides = u[i - 1][j] + u[i + 1][j] + u[i][j - 1] + u[i][j + 1];
        double corners = u[i - 1][j - 1] + u[i - 1][j + 1] + u[i + 1][j - 1] + u[i + 1][j + 1];
        next[i][j] = u[i][j] + rate * (4.0 * sides + corners - 20.0 * u[i][j]);
      }
    double(*old)[n] = u;
    u = next;
    next = old;
  }
}

int main(int argc, char **argv) {
  int n = problem_size(argc, argv, (Sizes){{12, 9000}, {900, 1}, {3500, 1}});
  size_t cells = (size_t)n * n;
  void *u = random_doubles(cells, 1, 2), *next = random_doubles(cells, 1, 2);
  double rate = uniform(0.02, 0.04);
  int steps = hidden(75);
  while (timing()) kernel(n, steps, rate, u, next);
  absorb_doubles(u, cells);
  absorb_doubles(next, cells);
  return report();
}
