//@ march: native x86-64
//@ options: default force
/* Floating-point sums whose rounding depends on the order of the additions. Without
   fast-math they may not be interchanged, split or vectorized across the sum. */

#include "hazard.h"

KERNEL float total(long n, float a[restrict][n]) {
  float s = 0;
  for (long j = 0; j < n; j++)
    for (long i = 0; i < n; i++) s += a[i][j];
  return s;
}

KERNEL void diagonals(long n, float *restrict d, float a[restrict][n]) {
  for (long j = 0; j < n; j++)
    for (long i = 0; i < n; i++) d[i + j] += a[i][j];
}

KERNEL void slabs(long n, float *restrict s, float a[restrict][n]) {
  for (long k = 0; k < n; k++)
    for (long j = 0; j < n; j++)
      for (long i = 0; i < n; i++) s[k] += a[i][j] - a[i][k];
}

int main(void) {
  long n = hide(170);
  float *a = malloc(n * n * sizeof *a), *d = calloc(3 * n, sizeof *d);
  for (long x = 0; x < n * n; x++) {
    float top = (float)((int)(next() % 20001) - 10000);
    a[x] = top / (float)(1 + next() % 977);
  }
  float s = total(n, (void *)a);
  report("total", 0, &s, sizeof s);
  diagonals(n, d, (void *)a);
  report("diagonals", 0, d, 2 * n * sizeof *d);
  slabs(n, d + 2 * n, (void *)a);
  report("slabs", 0, d + 2 * n, n * sizeof *d);
  free(a);
  free(d);
}
