// Integers that wrap around, and so are not the polynomials that they look like.
//@ options: force
//@ fast: wide_test narrowed_step
#include "../hazards/hazard.h"

KERNEL void wide_test(long n, unsigned long key, double *a, long d) {
  for (long i = 0; i < n; i++)
    for (long j = 0; j < n; j++) {
      double x = a[i * n + j];
      if ((long)(key * 12 + j) > 5) x += (long)x / d;
      a[i * n + j] = x + 1;
    }
}

KERNEL void narrowed_step(int n, long step, double *a, const double *b) {
  for (int i = 0; i < n; i++) {
    int at = 0;
    for (int j = 0; j < n; j++, at += (int)step) a[i * n + j] += b[at] + at;
  }
}

int main(void) {
  long n = hide(12), size = n * n * 8;
  double *a = small_doubles(n * n), *b = small_doubles(n * n);
  for (int wraps = 0; wraps < 2; wraps++) {
    wide_test(n, hide((long)wraps << 62), a, hide(2));
    report("wide_test", wraps, a, size);
    narrowed_step(n, hide(((long)wraps << 32) + 2), a, b);
    report("narrowed_step", wraps, a, size);
  }
}
