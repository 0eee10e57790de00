//@ march: native x86-64
//@ options: default force
/* Counters and last-written scalars are used after the nest, also when the statement
   that sets them runs rarely, never, or only for a bound that wrapped to a large value. */

#include "hazard.h"

KERNEL void last_seen(long n, long m, long cut, uint32_t a[restrict][200], long *restrict out) {
  long i = -5, j = -6;
  uint32_t last = 77, corner = 88;
  for (j = 0; j < m; j++)
    for (i = j; i < n; i++) {
      last = a[i][j];
      a[i][j] = last * 3 + 1;
      if (i + j == cut) corner = last;
    }
  out[0] = i;
  out[1] = j;
  out[2] = last;
  out[3] = corner;
}

KERNEL uint32_t high_half(long n, long code, uint32_t a[restrict][200]) {
  uint32_t seen = 5;
  for (long j = 0; j < n; j++) {
    for (long i = 0; i < n; i++) a[i][j] += 2;
    for (int k = 128; k < (uint8_t)code; k++) seen = seen * 3 + a[k - 128][j];
  }
  return seen;
}

int main(void) {
  const long n[] = {200, 120, 0, 200, 1}, m[] = {150, 200, 150, 0, 1};
  const long cut[] = {170, 999, 3, 3, 0}, code[] = {10, 128, 129, 250, -1};
  uint32_t *a = random_words(200 * 200);
  for (int t = 0; t < 5; t++) {
    long out[5];
    last_seen(hide(n[t]), hide(m[t]), hide(cut[t]), (void *)a, out);
    out[4] = high_half(hide(200), hide(code[t]), (void *)a);
    report("scalars", t, out, sizeof out);
    report("array", t, a, 200 * 200 * 4);
  }
  free(a);
}
