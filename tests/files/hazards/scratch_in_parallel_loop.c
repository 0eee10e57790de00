//@ march: native x86-64
//@ options: default force
/* A scratch array scoped to the loop body, inside a loop that may be an OpenMP region.
   Its lifetime markers must survive; also build with -g, -fopenmp, -flto and sanitizers. */

#include "hazard.h"

KERNEL void two_pass(long n, uint32_t out[restrict][n], uint32_t in[restrict][n]) {
#ifdef _OPENMP
#pragma omp parallel for num_threads(2)
#endif
  for (long r = 0; r < n; r++) {
    {
      uint32_t sums[160];
      for (long j = 0; j < n; j++) {
        sums[j] = 0;
        for (long k = 0; k < n; k++) sums[j] += in[r][k] * in[k][j];
      }
      for (long j = 0; j < n; j++) out[r][j] += sums[n - 1 - j];
    }
    {
      uint32_t copy[160];
      for (long j = 0; j < n; j++) copy[j] = out[r][j] * 3;
      for (long j = 1; j < n; j++) out[r][j] ^= copy[j - 1];
    }
  }
}

int main(void) {
  long n = hide(157);
  uint32_t *in = random_words(n * n), *out = random_words(n * n);
  two_pass(n, (void *)out, (void *)in);
  report("out", 0, out, n * n * 4);
  free(in);
  free(out);
}
