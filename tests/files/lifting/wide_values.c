// 64-bit arithmetic that wraps on purpose, with large and with small values.
//@ options: default force
//@ fast: untagged signed_half
//@ no-remark: internal error
#include "../hazards/hazard.h"

KERNEL void untagged(int n, uint64_t tagged, int64_t *c, const int64_t *a) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) {
      int64_t x = (int64_t)(tagged << 8) >> 8;
      for (int k = 0; k < n; k++, x += 3) c[i * n + j] ^= a[k * n + j] & x;
    }
}

// The value is used only after the nest.
KERNEL int64_t signed_half(int n, uint64_t seed, int64_t *c, const int64_t *a) {
  int64_t last = 0;
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      for (int k = 0; k < n; k++) {
        c[i * n + j] += a[i * n + k] * a[k * n + j];
        last = (int64_t)(seed * 6 + 2 * k) >> 1;
      }
  return last;
}

// The difference of the two sides overflows, though the comparison is sound.
KERNEL void clamped(int n, int64_t low, int64_t high, int64_t *c, const int64_t *a) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) {
      int64_t x = low + i < high ? 5 : j;
      for (int k = 0; k < n; k++, x++) c[i * n + j] += a[k * n + j] * x;
    }
}

// The bound on `j` has a factor whose square is 2^64.
KERNEL void high_word(long n, long low, uint64_t high, int64_t *c, const int64_t *a) {
  for (long i = 0; i < n - 7; i++)
    for (long j = 0; j < 7; j++)
      if (3 * j + 250 * low < (int64_t)(high << 32))
        for (long k = 0; k < n; k++) c[i * n + k] += a[j] * a[(i + j) * n + k];
}

int main(void) {
  int n = hide(101), size = n * n * 8;
  int64_t *a = malloc(size), *c = calloc(size, 1);
  for (int x = 0; x < n * n; x++) a[x] = -1 - x % 3;
  const int64_t values[] = {0x33, 0x2b00000000001233, 0x7000000000000000};
  for (int v = 0; v < 3; v++) {
    int64_t value = hide(values[v]);
    untagged(n, value, c, a);
    report("untagged", v, c, size);
    for (int x = 0; x < n * n; x++) c[x] = 0;
    printf("%lld\n", (long long)signed_half(n, value, c, a));
    clamped(n, -value, value, c, a);
    report("clamped", v, c, size);
    high_word(n, hide(17179869), value >> 5 & 1, c, a);
    report("high_word", v, c, size);
  }
}
