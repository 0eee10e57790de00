// Linear acoustics on a staggered grid: pressure and two velocities, with a driven wall and a rigid one.
#include "../harness.h"

NOINLINE void kernel(int n, int steps, double c, const double *drive, double p[n][n], double vx[n][n + 1],
                     double vy[n + 1][n]) {
  for (int t = 0; t < steps; t++) {
    for (int i = 0; i < n; i++) {
      vx[i][0] = drive[t];
      for (int j = 1; j < n; j++) vx[i][j] -= c * (p[i][j] - p[i][j - 1]);
      vx[i][n] = 0.0;
    }
    for (int i = 1; i < n; i++)
      for (int j = 0; j < n; j++) vy[i][j] -= c * (p[i][j] - p[i - 1][j]);
    for (int i = 0; i < n; i++)
      for (int j = 0; j < n; j++) p[i][j] -= c * (vx[i][j + 1] - vx[i][j] + vy[i + 1][j] - vy[i][j]);
  }
}

int main(int argc, char **argv) {
  int n = problem_size(argc, argv, (Sizes){{12, 6200}, {750, 2}, {2900, 1}});
  size_t cells = (size_t)n * n, faces = cells + n;
  int steps = hidden(60);
  void *drive = random_doubles(steps, -1, 1), *p = random_doubles(cells, -1, 1);
  void *vx = random_doubles(faces, -1, 1), *vy = random_doubles(faces, -1, 1);
  double courant = uniform(0.4, 0.6);
  while (timing()) kernel(n, steps, courant, drive, p, vx, vy);
  absorb_doubles(p, cells);
  absorb_doubles(vx, faces);
  absorb_doubles(vy, faces);
  return report();
}
