//@ march: native x86-64
//@ options: default force
/* Short loops whose counters sit at the very ends of the 64-bit range. The source never
   overflows, but tile bounds, skewed bounds and run-time checks built from them can. */

#include "hazard.h"

KERNEL void shifted(long lo, long hi, long m, uint32_t a[restrict][m]) {
  for (long j = 0; j < m; j++)
    for (long i = lo; i < hi; i++) a[i - lo][j] = a[i - lo][j] * 3 + (uint32_t)i;
}

KERNEL void clipped(long n, long from, long to, uint32_t a[restrict][n]) {
  for (long j = 0; j < n; j++)
    for (long i = 0; i < n; i++)
      if (i >= from && j <= to) a[i][j] = a[i][j] * 5 + 1;
}

KERNEL void band(long n, long below, long above, uint32_t a[restrict][n]) {
  for (long j = 0; j < n; j++)
    for (long i = 0; i < n; i++)
      if (i - j <= below && j - i <= above) a[i][j] = a[i][j] * 7 + 1;
}

int main(void) {
  long n = hide(200);
  const long lo[] = {0, INT64_MAX - n, INT64_MIN, INT32_MAX - 100L};
  const long from[] = {20, INT64_MIN, INT64_MIN + 1, INT64_MAX};
  const long to[] = {150, INT64_MAX, INT64_MAX - 1, INT64_MIN};
  for (int t = 0; t < 4; t++) {
    uint32_t *a = random_words(n * n), *b = random_words(n * n), *c = random_words(n * n);
    shifted(hide(lo[t]), hide(lo[t] + n), n, (void *)a);
    report("shifted", t, a, n * n * 4);
    clipped(n, hide(from[t]), hide(to[t]), (void *)b);
    report("clipped", t, b, n * n * 4);
    band(n, hide(to[t]), hide(to[t]), (void *)c);
    report("band", t, c, n * n * 4);
    fflush(stdout);
    free(a);
    free(b);
    free(c);
  }
}
