// A scalar may live in the cell that it is stored to only if that cell ends with its last value.
//@ options: force
//@ fast: prefix goes_on other_value copy_overwritten late_test
//@ no-remark: internal error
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

// The cell is a copy of `q` at the top of the loop, but no longer at its exit.
KERNEL void copy_overwritten(long n, double *a, double *b) {
  for (long i = 0; i < n; i++) {
    double q = b[i];
    for (long j = 0;; j++) {
      for (long k = 0; k < n; k++) b[i] += a[j * n + k];
      if (j >= n - 2) break;
      b[i] = q += a[i * n + j];
    }
    b[n + i] = q;
  }
}

// Each store copies some value of the sum, but the last store not the last value.
KERNEL void other_order(long n, long *a, long *b) {
  for (long i = 0; i < n; i++) {
    long sum = 0;
    for (long j = 0; j < n; j++) {
      long first = sum + a[i * n + j];
      sum = first;
      for (long k = 0; k < n; k++) sum += a[j * n + k] & 7;
      b[i] = sum;
      a[i * n + j] = j;
      b[i] = first;
    }
  }
}

// Whether the sum is needed is known only after the place where it starts.
KERNEL void late_test(long n, long *a, long *b) {
  for (long i = 0; i < n; i++) {
    long sum = 1;
    if (i >= 9) {
      for (long j = 0; j < n; j++) sum += a[i * n + j];
    } else {
      long other = 0;
      for (long k = 0; k < n; k++) other ^= a[i * n + k] += k;
      if (other & 8) continue;
    }
    b[i] = sum;
  }
}

int main(void) {
  long n = hide(20);
  double *a = small_doubles(n * n), *b = small_doubles(2 * n);
  prefix(n, a, b);
  report("prefix", 0, b, n * 8);
  goes_on(n, a, b);
  report("goes_on", 0, b, n * 8);
  other_value(n, 3, a, b);
  report("other_value", 0, b, n * 8);
  copy_overwritten(n, a, b);
  report("copy_overwritten", 0, b, 2 * n * 8);
  long *whole = calloc(n * n + n, 8), *sums = whole + n * n;
  for (long x = 0; x < n * n; x++) whole[x] = next() % 100;
  late_test(n, whole, sums);
  report("late_test", 0, sums, n * 8);
  other_order(n, whole, sums);
  report("other_order", 0, sums, n * 8);
}
