// Exits that test for equality, which a counter may pass, and numbers at the ends of their range.
//@ options: force
//@ fast: either_and magnitude below_limit
//@ original: even_stop either_and magnitude below_limit
#include "../hazards/hazard.h"

// The swap makes two copies of the body, and only one of them makes the test.
KERNEL void even_stop(long n, long stop, double *x, double *y) {
  for (long i = 0; i < n; i++) {
    for (long j = 0; j < n; j++) y[j] = x[j] + x[j + 1];
    double *old = x;
    x = y, y = old;
    if ((i % 2 == 0) & (i == stop)) break;
  }
}

KERNEL void either_and(long n, long p, long q, double *a, const double *b) {
  for (long i = 0; i < n; i++)
    for (long j = 0;; j++) {
      a[i * 64 + j] += b[j];
      if (((j == p) | (j >= n)) & (j >= q)) break;
    }
}

// One case of the switch leaves the loop, and the default leaves the program.
KERNEL void leaves_by_case(long n, long m, double *a) {
  for (long i = 0; i < n; i++)
    for (long j = 0; j < m; j++) {
      switch (j) {
        case 0: case 2: a[i * 64 + j] += 1; continue;
        case 1: case 4: a[i * 64 + j] *= 2; continue;
        case 3: break;
        default: abort();
      }
      break;
    }
}

// The magnitude of -128 is -128.
KERNEL void magnitude(long n, long m, double *a) {
  for (long i = 0; i < n; i++)
    for (long j = 0; j < m; j++) {
      signed char d = i - j;
      d = d < 0 ? -d : d;
      if (d < 5) a[i * m + j] += 1;
    }
}

// In terms of `i`, `k` has a constant that no `int` holds.
KERNEL void far_start(int n, int limit, double *a) {
  int k = 0;
  for (int i = 1000000; i < 1000000 + n; i++, k += 5000)
    for (long j = 0; j < n; j++)
      if (k < limit) a[(i - 1000000) * n + j] += i;
}

// The limit may be the highest address of all.
KERNEL void below_limit(long n, double *a, const double *limit) {
  for (long i = 0; i < n; i++)
    for (long j = 0; j < n; j++)
      if ((uintptr_t)(a + j) < (uintptr_t)limit) a[i * n + j] += 1;
}

// As integers, an address and a size may add up to less than the address.
KERNEL void below_end(long n, uintptr_t size, double *a, const char *start) {
  uintptr_t end = (uintptr_t)start + size;
  for (long i = 0; i < n; i++)
    for (long j = 0; j < n; j++)
      if ((uintptr_t)start + j < end) a[i * n + j] += 1;
}

int main(void) {
  long n = hide(12), cells = 2000;
  double *a = small_doubles(cells), *b = small_doubles(cells);
  for (int passes = 0; passes < 2; passes++) {
    even_stop(n, passes ? 5 : 6, a, b);
    either_and(n, passes ? 3 : 9, 8, a, b);
    magnitude(n, passes ? 129 : 100, a);
    below_limit(n, a, passes ? (double *)hide(-1) : a + 5);
    below_end(n, hide(passes ? -1 : 5), a, passes ? 0 : (const char *)b);
    report("all", passes, a, cells * 8);
  }
  leaves_by_case(n, hide(5), a);
  far_start(n, hide(20000), a);
  report("far_start", 0, a, cells * 8);
}
