/* errno ends as the last failing call leaves it, while the sums around the calls are reordered. */
//@ march: native
//@ options: force force;parallel
//@ flags: -fopenmp
//@ fast: kernel
//@ remark: register tiles
#include <errno.h>
#include <math.h>
#include <stdio.h>

enum { N = 70 };
static double a[N][N], scale[N][N], out[N][N];
static float roots[N][N];

__attribute__((noinline)) void kernel(int n, double (*a)[N], double (*scale)[N], double (*out)[N], float (*roots)[N]) {
  for (int j = 0; j < n; j++)
    for (int i = 0; i < n; i++) {
      double sum = 0;
      for (int k = 0; k < n; k++) sum += a[i][k] * a[k][j];
      out[i][j] = log(sum * scale[i][j]);
      roots[i][j] = sqrtf(scale[j][i]);
    }
}

int main(void) {
  static const volatile int size = N;
  for (int round = 0; round < 24; round++) {
    for (int x = 0; x < N * N; x++) a[x / N][x % N] = 1 + x % 7, scale[x / N][x % N] = 1;
    if (round & 1) scale[round * 29 % N][round * 13 % N] = 0;
    if (round & 2) scale[round * 17 % N][round * 31 % N] = -1;
    errno = EINTR;
    kernel(size, a, scale, out, roots);
    printf("%d %a %a\n", errno, out[round][5], roots[3][round]);
  }
}
