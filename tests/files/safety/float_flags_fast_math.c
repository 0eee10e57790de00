/* Fast-math flags do not let the back end compute around the NaNs of idle lanes, as it would by
   taking the reciprocal of a divisor that many quotients share. */
//@ flags: -ffast-math -fno-vectorize -fno-slp-vectorize
//@ march: native x86-64-v3
//@ fast: shared
#include <fenv.h>

#include "../hazards/hazard.h"

enum { N = 203 };
double a[N][N], b[N][N], c[N][N], weights[N];

KERNEL void shared(long n) {
  for (long i = 0; i < n; i++)
    for (long j = 0; j < n; j++)
      for (long k = 0; k < n; k++)
        if (weights[k] != 0) c[i][j] += a[i][k] * b[j][k] / weights[k];
}

int main(void) {
  for (int i = 0; i < N; i++) {
    weights[i] = i % 3;
    for (int j = 0; j < N; j++) a[i][j] = next() % 5, b[i][j] = next() % 3;
  }
  feclearexcept(FE_ALL_EXCEPT);
  shared(hide(N));
  report("shared", fetestexcept(FE_DIVBYZERO | FE_INVALID), c, sizeof c);
}
