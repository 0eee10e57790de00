//@ march: native x86-64
//@ options: default force
/* 32-bit unsigned subscripts and bounds that are right only because they wrap modulo
   2^32. Widening them to unbounded integers gives wild addresses or empty loops. */

#include "hazard.h"

KERNEL void offset_add(unsigned n, unsigned base, unsigned step, unsigned back,
                       uint32_t *restrict a, const uint32_t *restrict b) {
  for (unsigned j = 0; j < n; j++)
    for (unsigned i = 0; i < n; i++)
      a[base + i * step + j + back] += b[i * n + j] * 3;
}

KERNEL void window(long n, unsigned first, unsigned last, uint32_t a[][n]) {
  for (long j = 0; j < n; j++)
    for (unsigned s = first; s != last; s++) a[s - first][j] = a[s - first][j] * 5 + s;
}

int main(void) {
  unsigned n = (unsigned)hide(200), top = (unsigned)hide(0xffffff80);
  uint32_t *a = random_words(n * n), *b = random_words(n * n);
  offset_add(n, (unsigned)hide(0), n, (unsigned)hide(0), a, b);
  offset_add(n, top, n, 0u - top, a, b);
  offset_add(n, n * (n - 1), 0u - n, (unsigned)hide(0), a, b);
  report("offset", 0, a, n * n * sizeof *a);
  const unsigned starts[] = {10, top, 0x7fffffc0};
  for (int t = 0; t < 3; t++) {
    unsigned s = (unsigned)hide(starts[t]);
    window(n, s, s + n, (void *)a);
    report("window", t, a, n * n * sizeof *a);
  }
  free(a);
  free(b);
}
