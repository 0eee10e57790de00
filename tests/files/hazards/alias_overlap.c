//@ march: native x86-64
//@ options: default force
/* Source and destination may overlap: fully, shifted by a row or an element, or in
   just one corner element. A run-time overlap test that is off by one gets it wrong. */

#include "hazard.h"

KERNEL void blend(long n, long m, uint32_t *dst, const uint32_t *src) {
  for (long j = m - 1; j >= 0; j--)
    for (long i = 0; i < n; i++)
      dst[i * m + j] = dst[i * m + j] * 3 + src[i * m + j];
}

int main(void) {
  long n = hide(211), m = hide(190), len = n * m;
  const long shifts[] = {len, -len, len - 1, 1 - len, 0, 1, -1, m + 1, -m - 1, len / 2};
  for (int t = 0; t < 10; t++) {
    uint32_t *buf = random_words(3 * len);
    blend(n, m, buf + len, buf + len + hide(shifts[t]));
    report("shift", t, buf, 3 * len * sizeof *buf);
    free(buf);
  }
}
