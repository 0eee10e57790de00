// A scalar may live in the cell that it is stored to only if that cell ends with its last value.
//@ options: force
//@ fast: prefix goes_on other_value
#include "../hazards/hazard.h"

KERNEL void prefix(long n, const double *a, double *b) {
  for (long i = 0; i < n; i++) {
    double sum = 0;
    for (long j = 0; j < n; j++) {
      sum += a[i * n + j];
      if (j <= i) b[i] = sum;
    }
  }
}

KERNEL void goes_on(long n, double *a, double *b) {
  for (long i = 0; i < n; i++) {
    double sum = 0;
    for (long j = 0; j < n; j++) b[i] = sum += a[i * n + j];
    for (long j = 0; j < n; j++) sum += 2 * a[i * n + j];
    a[i * n] = sum;
  }
}

KERNEL void other_value(long n, double start, double *a, double *b) {
  for (long i = 0; i < n; i++) {
    double sum = start;
    for (long j = 0; j < n; j++) {
      b[i] = start;
      sum += a[i * n + j];
    }
    b[i] = sum;
  }
}

int main(void) {
  long n = hide(20);
  double *a = small_doubles(n * n), *b = small_doubles(n);
  prefix(n, a, b);
  report("prefix", 0, b, n * 8);
  goes_on(n, a, b);
  report("goes_on", 0, b, n * 8);
  other_value(n, 3, a, b);
  report("other_value", 0, b, n * 8);
}
