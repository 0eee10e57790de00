//@ march: native x86-64
//@ options: default force
/* One buffer is accessed as bytes, unaligned words, 16-byte vectors and through memset.
   Accesses with different start addresses still overlap because of their width. */
#include <string.h>

#include "hazard.h"

typedef uint32_t quad __attribute__((vector_size(16), aligned(4), may_alias));

KERNEL void straddle(long n, long m, unsigned char *p) {
  for (long j = 0; j < m - 2; j++)
    for (long i = 1; i < n; i++) {
      uint32_t w;
      memcpy(&w, p + ((i - 1) * m + j) * 4 + 2, 4);
      w = w * 3 + p[(i * m + j) * 4 + 1];
      memcpy(p + (i * m + j) * 4, &w, 4);
    }
}

KERNEL void wide_read(long n, long m, uint32_t a[][m]) {
  for (long j = 0; j < m - 4; j++)
    for (long i = 1; i < n; i++) {
      quad q = *(quad *)&a[i - 1][j];
      *(quad *)&a[i][j] = q * 3 + a[i][j + 4];
    }
}

KERNEL void clear_ahead(long n, long m, long bytes, uint32_t a[][m]) {
  for (long i = 0; i < n - 2; i++) {
    memset((unsigned char *)a + (i + 1) * m * 4, 1, bytes);
    for (long j = 0; j < m; j++)
      for (long k = 0; k < m; k++) a[i][j] = a[i][j] * 3 + a[i + 2][k];
  }
}

int main(void) {
  long n = hide(150), m = hide(144);
  uint32_t *a = random_words(n * m);
  straddle(n, m, (unsigned char *)a);
  report("straddle", 0, a, n * m * 4);
  wide_read(n, m, (void *)a);
  report("wide", 0, a, n * m * 4);
  for (int t = 0; t < 2; t++) {
    clear_ahead(n, m, hide(t ? m * 4 + 3 : 10), (void *)a);
    report("clear", t, a, n * m * 4);
  }
  free(a);
}
