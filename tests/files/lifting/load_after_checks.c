// The guard must not load what the source loads only once an earlier loop's checks have passed.
//@ options: force
//@ fast: checked
//@ original: checked
#include "../hazards/hazard.h"

static void fail(void) {
  puts("out of range");
  exit(0);
}

KERNEL void checked(long n, long length, const long *counts, long *a) {
  for (long i = 0; i < n; i++) {
    for (long j = 0; j < n; j++) {
      if (i + j >= length) fail();
      a[i * n + j] += j;
    }
    long count = counts[n - 1];
    for (long j = 0; j < count; j++) a[i * n + j] *= 3;
  }
}

int main(void) {
  long n = hide(8), a[64] = {0}, counts[8] = {[7] = 5};
  checked(n, 2 * n, counts, a);
  report("checked", 0, a, sizeof a);
  checked(n, hide(3), (long *)hide(0), a);
}
