//@ march: native x86-64
//@ flags: -lm
//@ options: force
//@ fast: roots
/* errno is set if, and only if, the source takes the root of a negative number. Idle lanes, which
   may hold 0 - 1, do not count. */
#include <errno.h>
#include <math.h>

#include "../hazards/hazard.h"

KERNEL void roots(long n, double c[restrict][n], double a[restrict][n], double b[restrict][n]) {
  for (long i = 0; i < n; i++)
    for (long j = 0; j < n; j++)
      for (long k = 0; k < n; k++) c[i][j] += sqrt(a[i][k] * b[k][j] - 1);
}

int main(void) {
  long n = hide(67);
  double *a = small_doubles(n * n), *b = small_doubles(n * n), *c = small_doubles(n * n);
  for (int round = 0; round < 3; round++) {
    errno = round == 1 ? EINTR : 0;
    if (round == 2) b[n * n - 1] = -1;
    roots(n, (void *)c, (void *)a, (void *)b);
    printf("errno %d\n", errno);
    report("first row", round, c, (n - 1) * sizeof *c);
  }
}
