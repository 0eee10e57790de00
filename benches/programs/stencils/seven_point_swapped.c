// Jacobi iteration in a cube in single precision; flat buffers trade places after each sweep.
#include "../harness.h"

#define AT(x, y, z) (((z) * n + (y)) * n + (x))

NOINLINE void kernel(int n, int sweeps, float *u, float *next) {
  for (int t = 0; t < sweeps; t++) {
    for (int z = 1; z < n - 1; z++)
      for (int y = 1; y < n - 1; y++)
        for (int x = 1; x < n - 1; x++)
          next[AT(x, y, z)] = (1.0f / 6.0f) * (u[AT(x - 1, y, z)] + u[AT(x + 1, y, z)] + u[AT(x, y - 1, z)] +
                                               u[AT(x, y + 1, z)] + u[AT(x, y, z - 1)] + u[AT(x, y, z + 1)]);
    float *old = u;
    u = next;
    next = old;
  }
}

int main(int argc, char **argv) {
  int n = problem_size(argc, argv, (Sizes){{8, 1700}, {122, 2}, {290, 1}});
  size_t cells = (size_t)n * n * n;
  float *u = random_floats(cells, 1, 2), *next = random_floats(cells, 1, 2);
  int sweeps = hidden(51);
  while (timing()) kernel(n, sweeps, u, next);
  absorb_floats(u, cells);
  absorb_floats(next, cells);
  return report();
}
