//@ march: native x86-64
//@ options: default force
/* Division and remainder of negative counters in subscripts, guards and bounds.
   C rounds toward zero while shifts and integer-set libraries round down. */

#include "hazard.h"

KERNEL void fold(long lo, long hi, long m, uint32_t a[restrict][m],
                 const uint32_t b[restrict][m]) {
  for (long j = 0; j < m; j++)
    for (long i = lo; i < hi; i++) {
      a[i / 4 + 100][j] = a[i / 4 + 100][j] * 3 + b[i % 3 + 2][j];
      if (i % 2 == -1) a[(i >> 2) + 100][j] ^= 0x1234;
    }
}

KERNEL void thirds(long lo, long hi, long m, uint32_t a[restrict][m]) {
  for (long j = 0; j < m; j++)
    for (long i = lo / 3; i <= hi / 3; i++) a[i + 100][j] = a[i + 100][j] * 5 + 1;
}

int main(void) {
  long m = hide(180);
  const long lo[] = {0, -149, -290}, hi[] = {250, 131, -7};
  uint32_t *a = random_words(200 * m), *b = random_words(5 * m);
  for (int t = 0; t < 3; t++) {
    fold(hide(lo[t]), hide(hi[t]), m, (void *)a, (void *)b);
    thirds(hide(lo[t]), hide(hi[t]), m, (void *)a);
    report("range", t, a, 200 * m * sizeof *a);
  }
  free(a);
  free(b);
}
