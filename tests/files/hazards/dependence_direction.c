//@ march: native x86-64
//@ options: default force
/* Dependences that forbid plain interchange, tiling or jamming: a run-time distance of
   either sign, one carried by a loop absent from the subscripts, and an in-place stencil. */

#include "hazard.h"

KERNEL void diagonal(long n, long di, long dj, uint32_t a[][n]) {
  for (long j = 4; j < n - 4; j++)
    for (long i = 4; i < n - 4; i++) a[i][j] = a[i + di][j + dj] * 3 + 1;
}

KERNEL void drift(long rounds, long n, uint32_t *restrict v, uint32_t log[restrict][rounds]) {
  for (long r = 0; r < rounds; r++)
    for (long i = 0; i < n - 2; i++) {
      v[i] = v[i + 2] * 5 + log[i][r];
      log[i][r] = v[i + 1];
    }
}

KERNEL void smooth(long steps, long n, uint32_t a[][n]) {
  for (long t = 0; t < steps; t++)
    for (long i = 1; i < n - 1; i++)
      for (long j = 1; j < n - 1; j++)
        a[i][j] = a[i - 1][j + 1] * 3 + a[i + 1][j - 1] + a[i][j - 1] + a[i][j];
}

int main(void) {
  long n = hide(170);
  uint32_t *a = random_words(n * n), *v = random_words(n);
  for (int t = 0; t < 9; t++) {
    diagonal(n, hide(t / 3 - 1), hide((t % 3 - 1) * 3), (void *)a);
    report("diagonal", t, a, n * n * 4);
  }
  drift(n, n, v, (void *)a);
  report("drift", 0, v, n * 4);
  smooth(hide(100), n, (void *)a);
  report("smooth", 0, a, n * n * 4);
  free(a);
  free(v);
}
