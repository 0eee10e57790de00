// Heat flow in a cube: a seven-point stencil, two steps at a time between two arrays.
#include "../harness.h"

NOINLINE void kernel(int n, int steps, double centre, double side, double u[n][n][n], double v[n][n][n]) {
  for (int t = 0; t < steps; t += 2) {
    for (int i = 1; i < n - 1; i++)
      for (int j = 1; j < n - 1; j++)
        for (int k = 1; k < n - 1; k++)
          v[i][j][k] = centre * u[i][j][k] + side * (u[i - 1][j][k] + u[i + 1][j][k] + u[i][j - 1][k] +
                                                     u[i][j + 1][k] + u[i][j][k - 1] + u[i][j][k + 1]);
    for (int i = 1; i < n - 1; i++)
      for (int j = 1; j < n - 1; j++)
        for (int k = 1; k < n - 1; k++)
          u[i][j][k] = centre * v[i][j][k] + side * (v[i - 1][j][k] + v[i + 1][j][k] + v[i][j - 1][k] +
                                                     v[i][j + 1][k] + v[i][j][k - 1] + v[i][j][k + 1]);
  }
}

int main(int argc, char **argv) {
  int n = problem_size(argc, argv, (Sizes){{8, 2300}, {98, 2}, {234, 1}});
  size_t cells = (size_t)n * n * n;
  void *u = random_doubles(cells, 1, 2), *v = random_doubles(cells, 1, 2);
  double side = uniform(0.1, 0.15);
  int steps = hidden(60);
  while (timing()) kernel(n, steps, 1.0 - 6.0 * side, side, u, v);
  absorb_doubles(u, cells);
  absorb_doubles(v, cells);
  return report();
}
