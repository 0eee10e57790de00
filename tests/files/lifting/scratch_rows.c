// A scratch array ends with what its last writer left there.
//@ options: force
//@ fast: every_row some_rows
#include "../hazards/hazard.h"

KERNEL void every_row(long n, double *w, double *a) {
  for (long i = 0; i < n; i++) {
    for (long j = 0; j < n; j++) w[j] = a[i * n + j] * 2;
    for (long j = 0; j < n; j++) a[i * n + j] = w[n - 1 - j];
  }
}

KERNEL void some_rows(long n, double *w, double *a) {
  for (long i = 0; i < n; i++)
    if (i % 3 == 0) {
      for (long j = 0; j < n; j++) w[j] = a[i * n + j] * 2;
      for (long j = 0; j < n; j++) a[i * n + j] = w[n - 1 - j];
    }
}

int main(void) {
  for (long n = hide(10); n < 13; n++) {
    double *a = small_doubles(n * n), *w = small_doubles(n);
    every_row(n, w, a);
    report("every_row", n, w, n * 8);
    some_rows(n, w, a);
    report("some_rows", n, w, n * 8);
    report("matrix", n, a, n * n * 8);
  }
}
