// Two sweeps of one matrix, which become one nest. In every other round the first is skipped.
#include <stdio.h>
double a[64][64], x[64], y[64];

__attribute__((noinline)) void kernel(long n, const long *firsts) {
  for (int round = 0; round < 4; round++) {
    long m = firsts[round];
    for (long i = 0; i < m; i++)
      for (long j = 0; j < 64; j++) x[i] += a[i][j];
    for (long i = 0; i < n; i++)
      for (long j = 0; j < 64; j++) y[j] += a[i][j];
    printf("%g %g\n", x[1], y[2]);
  }
}

int main(int count, char **words) {
  for (int i = 0; i < 64 * 64; i++) a[i / 64][i % 64] = i % 19;
  kernel(63 + count, (long[]){64, 0, 64, 0});
}
