// Jacobi iteration for Poisson's equation in single precision; each sweep is copied back.
#include "../harness.h"

NOINLINE void kernel(int n, int sweeps, float h2, const float *source, float *u, float *next) {
  for (int t = 0; t < sweeps; t++) {
    for (int i = 1; i < n - 1; i++)
      for (int j = 1; j < n - 1; j++)
        next[i * n + j] = 0.25f * (u[(i - 1) * n + j] + u[(i + 1) * n + j] + u[i * n + j - 1] + u[i * n + j + 1] +
                                   h2 * source[i * n + j]);
    for (int i = 1; i < n - 1; i++)
      for (int j = 1; j < n - 1; j++) u[i * n + j] = next[i * n + j];
  }
}

int main(int argc, char **argv) {
  int n = problem_size(argc, argv, (Sizes){{12, 8600}, {1000, 2}, {4000, 1}});
  size_t cells = (size_t)n * n;
  float *source = random_floats(cells, 0, 1), *u = random_floats(cells, 1, 2), *next = zeros(cells, sizeof *next);
  int sweeps = hidden(60);
  while (timing()) kernel(n, sweeps, 1.0f / cells, source, u, next);
  absorb_floats(u, cells);
  absorb_floats(next, cells);
  return report();
}
