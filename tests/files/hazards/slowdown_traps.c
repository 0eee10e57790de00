//@ march: native x86-64
//@ options: default force
/* Speed hazards: a product called very often on tiny sizes, a nest already in the best
   order, and an in-place call that fails an overlap test. None should lose to plain -O3. */

#include "hazard.h"

KERNEL void product(long n, double c[restrict][n], double a[restrict][n], double b[restrict][n]) {
  for (long i = 0; i < n; i++)
    for (long k = 0; k < n; k++)
      for (long j = 0; j < n; j++) c[i][j] += a[i][k] * b[k][j];
}

KERNEL void stream(long n, long m, uint32_t out[][m], uint32_t in[][m]) {
  for (long i = 0; i < n; i++)
    for (long j = 0; j < m; j++) out[i][j] = out[i][j] * 3 + in[i][j];
}

int main(int argc, char **argv) {
  int only = argc > 1 ? atoi(argv[1]) : 0; /* 1, 2 or 3 runs one part, for timing */
  long n = hide(256), tiny = hide(3), scale = only ? 10 : 1;
  double *a = small_doubles(n * n), *b = small_doubles(n * n), *c = small_doubles(n * n);
  uint32_t *x = random_words((n + 1) * n), *y = random_words(n * n);
  if (only == 0) product(n / 2, (void *)c, (void *)a, (void *)b);
  if (only == 0 || only == 1)
    for (long r = 0; r < 400000 * scale; r++) product(tiny, (void *)c, (void *)a, (void *)b);
  if (only == 0 || only == 2)
    for (long r = 0; r < 400 * scale; r++) stream(n, n, (void *)y, (void *)x);
  if (only == 0 || only == 3)
    for (long r = 0; r < 400 * scale; r++) stream(n, n, (void *)x, (void *)(x + n));
  report("tiny", 0, c, n * n * sizeof *c);
  report("stream", 0, y, n * n * 4);
  report("in_place", 0, x, n * n * 4);
  free(a);
  free(b);
  free(c);
  free(x);
  free(y);
}
