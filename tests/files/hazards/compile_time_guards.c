//@ march: native x86-64
//@ options: default force
/* Compile-time stress: a time loop around statements with remainder guards, many
   parameters and a wide flat stencil. Integer-set work has to be bounded. */

#include "hazard.h"

#define W 203

KERNEL void patchwork(long steps, long n, long p, long q, long r, long s, uint32_t *restrict a,
                      uint32_t *restrict b) {
  for (long t = 0; t < steps; t++)
    for (long i = 3; i < n - 3; i++)
      for (long j = 3; j < n - 3; j++) {
        if ((i + p) % 3 == 0) a[i * W + j] += b[(i - 1) * W + j + 1];
        if ((j + q) % 5 == 1) b[i * W + j] ^= a[(i + 1) * W + j - 2];
        if ((i + j + r) % 7 == 2) a[j * W + i] += b[(i + 2) * W + j] * 3;
        if ((i + t + s) % 4 == 3) b[j * W + i] += a[(i - 3) * W + j + 3];
      }
}

KERNEL void blur(long steps, long top, long bottom, long left, long right, uint32_t *restrict a,
                 uint32_t *restrict b) {
  for (long t = 0; t < steps; t++) {
    for (long y = top; y < bottom; y++)
      for (long x = left; x < right; x++) {
        uint32_t sum = 0;
        for (long dy = 0; dy < 7; dy++)
          for (long dx = 0; dx < 3; dx++) sum = sum * 3 + a[(y + dy - 3) * W + x + dx - 1];
        b[y * W + x] = sum;
      }
    for (long y = top; y < bottom; y++)
      for (long x = left; x < right; x++) a[y * W + x] += b[(y + 1) * W + x - 1];
  }
}

int main(void) {
  uint32_t *a = random_words(W * W), *b = random_words(W * W);
  patchwork(hide(8), hide(W), hide(1), hide(-9), hide(4), hide(2), a, b);
  report("patchwork", 0, a, W * W * 4);
  blur(hide(6), hide(3), hide(W - 3), hide(1), hide(W - 1), a, b);
  report("blur", 0, a, W * W * 4);
  report("blur", 1, b, W * W * 4);
  free(a);
  free(b);
}
