// Fluid dynamics: D2Q9 lattice Boltzmann steps with a fixed border; collision, then streaming, over constant tables.
#include "../harness.h"

#define Q 9
static const int cx[Q] = {0, 1, 0, -1, 0, 1, -1, -1, 1};
static const int cy[Q] = {0, 0, 1, 0, -1, 1, 1, -1, -1};
static const float weight[Q] = {4.f / 9, 1.f / 9, 1.f / 9, 1.f / 9, 1.f / 9, 1.f / 36, 1.f / 36, 1.f / 36, 1.f / 36};

NOINLINE void kernel(int nx, int ny, int steps, float omega, float f[Q][ny][nx], float post[Q][ny][nx]) {
  for (int t = 0; t < steps; t++) {
    for (int y = 0; y < ny; y++)
      for (int x = 0; x < nx; x++) {
        float rho = 0, ux = 0, uy = 0;
        for (int q = 0; q < Q; q++) {
          rho += f[q][y][x];
          ux += cx[q] * f[q][y][x];
          uy += cy[q] * f[q][y][x];
        }
        ux /= rho;
        uy /= rho;
        for (int q = 0; q < Q; q++) {
          float cu = cx[q] * ux + cy[q] * uy;
          float equilibrium = weight[q] * rho * (1 + 3 * cu + 4.5f * cu * cu - 1.5f * (ux * ux + uy * uy));
          post[q][y][x] = f[q][y][x] + omega * (equilibrium - f[q][y][x]);
        }
      }
    for (int y = 1; y < ny - 1; y++)
      for (int x = 1; x < nx - 1; x++)
        for (int q = 0; q < Q; q++) f[q][y][x] = post[q][y - cy[q]][x - cx[q]];
  }
}

int main(int argc, char **argv) {
  int n = problem_size(argc, argv, (Sizes){{8, 3000}, {100, 16}, {900, 1}});
  int nx = 2 * n, ny = n, steps = hidden(20);
  size_t cells = (size_t)nx * ny;
  float *f = zeros(Q * cells, sizeof *f);
  void *post = zeros(Q * cells, sizeof *f);
  for (size_t i = 0; i < Q * cells; i++) f[i] = weight[i / cells] * uniform(0.95, 1.05);
  while (timing()) kernel(nx, ny, steps, uniform(1.1, 1.3), (void *)f, post);
  absorb_floats(f, Q * cells);
  return report();
}
