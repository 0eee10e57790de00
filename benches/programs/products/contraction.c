// A contraction of two rank-4 tensors over two indices: C[a,b,i,j] = sum over e,f of V[a,e,b,f] T[e,f,i,j].
#include "../harness.h"

NOINLINE void kernel(int n, double v[n][n][n][n], double t[n][n][n][n], double c[n][n][n][n]) {
  for (int a = 0; a < n; a++)
    for (int b = 0; b < n; b++)
      for (int i = 0; i < n; i++)
        for (int j = 0; j < n; j++) {
          double sum = 0.0;
          for (int e = 0; e < n; e++)
            for (int f = 0; f < n; f++) sum += v[a][e][b][f] * t[e][f][i][j];
          c[a][b][i][j] = sum;
        }
}

int main(int argc, char **argv) {
  int n = problem_size(argc, argv, (Sizes){{4, 13000}, {11, 32}, {31, 1}});
  size_t cells = (size_t)n * n * n * n;
  void *v = random_doubles(cells, -1, 1), *t = random_doubles(cells, -1, 1), *c = zeros(cells, sizeof(double));
  while (timing()) kernel(n, v, t, c);
  absorb_doubles(c, cells);
  return report_flops(2.0 * cells * n * n);
}
