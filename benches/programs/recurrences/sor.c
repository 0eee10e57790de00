// Successive over-relaxation for Poisson's equation in single precision.
#include "../harness.h"

NOINLINE void kernel(int n, int sweeps, float omega, const float *rhs, float *u) {
  for (int t = 0; t < sweeps; t++)
    for (int i = 1; i < n - 1; i++)
      for (int j = 1; j < n - 1; j++) {
        int c = i * n + j;
        float residual = u[c - n] + u[c + n] + u[c - 1] + u[c + 1] - 4.0f * u[c] - rhs[c];
        u[c] += 0.25f * omega * residual;
      }
}

int main(int argc, char **argv) {
  int n = problem_size(argc, argv, (Sizes){{12, 13000}, {300, 5}, {2200, 1}});
  size_t cells = (size_t)n * n;
  float *rhs = random_floats(cells, -0.01, 0.01), *u = random_floats(cells, 1, 2);
  float omega = uniform(1.4, 1.6);
  int sweeps = hidden(20);
  while (timing()) kernel(n, sweeps, omega, rhs, u);
  absorb_floats(u, cells);
  return report();
}
