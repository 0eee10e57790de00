//@ march: native x86-64
//@ options: default force
/* Pointers are null whenever a zero trip count or a flag keeps them from being read.
   Loading an invariant value ahead of its guard crashes. */

#include "hazard.h"

struct tuning { const uint32_t *factor; };

KERNEL void accumulate(long n, long m, long depth, uint32_t *restrict out,
                       const uint32_t *restrict in, const struct tuning *tune,
                       const uint32_t *restrict extra, long extra_from) {
  for (long j = 0; j < m; j++)
    for (long i = 0; i < n; i++) {
      out[i * m + j] += 1;
      for (long k = 0; k < depth; k++)
        out[i * m + j] += in[k * m + j] * *tune->factor;
      if (i >= extra_from) out[i * m + j] ^= *extra;
    }
}

int main(void) {
  long n = hide(150), m = hide(140), d = hide(110), zero = hide(0);
  uint32_t *out = random_words(n * m), *in = random_words(d * m), f = 7, e = 0x55aa;
  struct tuning good = {&f}, hollow = {NULL};
  accumulate(n, m, d, out, in, &good, &e, n - 1);
  report("all_used", 0, out, n * m * 4);
  accumulate(n, m, d, out, in, &good, NULL, n);
  report("no_extra", 0, out, n * m * 4);
  accumulate(n, m, zero, out, NULL, NULL, &e, zero);
  accumulate(n, m, -d, out, NULL, &hollow, NULL, n);
  accumulate(zero, m, d, NULL, NULL, NULL, NULL, zero);
  accumulate(n, zero, d, NULL, NULL, NULL, NULL, zero);
  report("empty", 0, out, n * m * 4);
  free(out);
  free(in);
}
