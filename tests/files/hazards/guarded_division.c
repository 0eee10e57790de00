//@ march: native x86-64
//@ options: default force
/* A bound and an offset are quotients that the source only computes when the divisor
   is safe. Evaluating them up front traps on x/0 or on LONG_MIN/-1. */

#include "hazard.h"

KERNEL void by_share(long n, uint32_t *a, long total, long parts) {
  for (long j = 0; j < n; j++) {
    for (long i = 0; i < n; i++) a[i * n + j] = a[i * n + j] * 5 + 1;
    if (parts > 0)
      for (long i = 0; i < total / parts; i++) a[i * n + j] += 9;
  }
}

KERNEL void by_phase(long n, uint32_t *restrict a, const uint32_t *restrict table,
                     unsigned long seed, unsigned long period, long from) {
  for (long j = 0; j < n; j++)
    for (long i = 0; i < n; i++) {
      a[i * n + j] *= 3;
      if (i >= from) a[i * n + j] += table[seed % period + j];
    }
}

int main(void) {
  long n = hide(220);
  uint32_t *a = random_words(n * n), *table = random_words(2 * n);
  const long total[] = {600, 600, INT64_MIN}, parts[] = {4, 0, -1};
  for (int t = 0; t < 3; t++) {
    by_share(n, a, hide(total[t]), hide(parts[t]));
    report("share", t, a, n * n * 4);
    fflush(stdout);
  }
  by_phase(n, a, table, hide(1000), hide(37), hide(50));
  by_phase(n, a, table, hide(1000), hide(0), n);
  report("phase", 0, a, n * n * 4);
  free(a);
  free(table);
}
