/* A loop that data may skip is tiled for dense data only. A fixed number of steps may swap buffers. */
//@ fast: dense no_zeros fixed_steps
//@ never-fast: sparse last_zero
//@ failed: the data is dense
#include "grid.h"

#define SKIPPING(limit) \
  EACH(i, 0, n) EACH(k, 0, n) { \
    T factor = a[i][k]; \
    if (factor > limit) EACH(j, 0, n) c[i][j] += factor * b[k][j]; \
  }

KERNEL void dense(ARRAYS) { SKIPPING(0.2) }

KERNEL void sparse(ARRAYS) { SKIPPING(13.5) }

#define UNLESS_ZERO \
  EACH(i, 0, n) EACH(k, 0, n) if (a[k][i] != 0) EACH(j, 0, i + 1) c[i][j] += a[k][i] * b[k][j];

KERNEL void no_zeros(ARRAYS) { UNLESS_ZERO }

KERNEL void last_zero(ARRAYS) {
  a[n - 1][n - 1] = 0, b[n - 1][0] = INFINITY;
  UNLESS_ZERO
}

KERNEL void fixed_steps(ARRAYS) {
  T *u = *a, *v = *b;
  EACH(t, 0, 101) {
    EACH(x, 1, n * n - 1) v[x] = 0.5 * (u[x - 1] + u[x + 1]);
    T *old = u;
    u = v;
    v = old;
  }
}

int main(void) { RUN(dense), RUN(sparse), RUN(no_zeros), RUN(last_zero), RUN(fixed_steps); }
