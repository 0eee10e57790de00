// Cells that the model follows by other means than dependences, reached by a second way.
//@ options: force
//@ fast: restored
//@ original: restored errno_by_pointer
#include "../hazards/hazard.h"
#include <errno.h>
#include <math.h>

// The store to `*kept` looks redundant, unless `a` covers that cell.
KERNEL void restored(long n, double *kept, double *a, const double *b) {
  double old = *kept;
  for (long i = 0; i < n; i++) {
    for (long j = 0; j < n; j++) a[i * n + j] += b[j];
    *kept = old;
  }
}

KERNEL void stored_twice(long n, long k, long *p, long *a) {
  for (long t = 0; t < n; t++) {
    p[0] = n;
    p[k] = t;
    for (long j = 0; j < n; j++) a[t * n + j] += p[0];
  }
}

KERNEL void set_back(long n, long *p, long *q, long *a) {
  long old = *p;
  *q = 77;
  for (long t = 0; t < n; t++) {
    for (long j = 0; j < n; j++) a[t * n + j] += *p;
    *p = old;
  }
}

KERNEL void based_on_restrict(long n, long skip, double *restrict a, const uint32_t *at) {
  double *out = a;
  while (*out != skip) out++;
  for (long i = 0; i < n; i++)
    for (long j = 0; j < n; j++) out[j * n + i] += a[at[i * n + j]];
}

KERNEL void reads_errno(long n, const double *a, double *b, int *seen) {
  for (long i = 0; i < n; i++) {
    errno = 0;
    for (long j = 0; j < n; j++) b[i * n + j] = exp(a[i * n + j] * 80);
    seen[i] = errno;
  }
}

KERNEL void errno_by_pointer(long n, const double *a, double *b, int *seen, const int *error) {
  for (long i = 0; i < n; i++) {
    for (long j = 0; j < n; j++) b[i * n + j] = exp(a[i * n + j] * 80);
    seen[i] = *error;
  }
}

int main(void) {
  long n = hide(12), size = n * n * 8;
  double *a = small_doubles(2 * n * n), *b = small_doubles(n * n);
  long *whole = (long *)random_words(2 * n * n), cells[2] = {5, 6};
  for (long x = 0; x < n * n; x++) whole[x] &= 255;
  restored(n, b + n, a, b);
  restored(n, a + 3, a, b);
  report("restored", 0, a, size);
  stored_twice(n, hide(0), cells, whole);
  report("stored_twice", 0, whole, size);
  set_back(n, cells, cells + hide(0), whole);
  report("set_back", 0, whole, size);
  uint32_t *at = random_words(n * n);
  for (long x = 0; x < n * n; x++) at[x] %= n * n;
  based_on_restrict(n, a[1], a, at);
  report("based_on_restrict", 0, a, size);
  int seen[12];
  reads_errno(n, b, a, seen);
  report("reads_errno", 0, seen, sizeof seen);
  errno = 0;
  errno_by_pointer(n, b, a, seen, &errno + hide(0));
  report("errno_by_pointer", 0, seen, sizeof seen);
}
