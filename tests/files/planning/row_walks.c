/* Each lane walks a row of its own, so blocks of cells are transposed in registers. */
//@ march: native x86-64-v3 x86-64
//@ options: force force;tile-vectors=2
//@ fast: forward backward filter dots both_ways flip
#define T float
#include "grid.h"

KERNEL void forward(ARRAYS) { EACH(i, 0, n) EACH(j, 1, n) a[i][j] = b[i][j] / (a[i][j - 1] + 2); }

KERNEL void backward(ARRAYS) {
  EACH(i, 0, n) for (int j = n - 3; j >= 0; j--) a[i][j] = a[i][j] - 0.3f * a[i][j + 2];
}

KERNEL void filter(ARRAYS) {
  EACH(i, 0, n) {
    T last = 0, before = 0;
    EACH(j, 0, n) {
      b[i][j] = a[i][j] + 0.5f * last - 0.25f * before;
      before = last;
      last = b[i][j];
    }
  }
}

KERNEL void dots(ARRAYS) { EACH(i, 0, n) EACH(j, 0, i) c[0][i] += a[i][j] * b[0][j]; }

KERNEL void both_ways(ARRAYS) {
  EACH(i, 0, n) EACH(j, 0, n) b[0][i] += a[i][j] * 0.5f;
  EACH(i, 0, n) EACH(j, 0, n) c[0][i] += a[j][i];
}

KERNEL void flip(ARRAYS) { EACH(i, 0, n) EACH(j, 0, n) b[j][i] = a[i][j]; }

int main(void) { RUN(forward), RUN(backward), RUN(filter), RUN(dots), RUN(both_ways), RUN(flip); }
