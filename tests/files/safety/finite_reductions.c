/* The source promises that its values are finite. The lanes' shares start from values that are not. */
//@ flags: -ffinite-math-only -fno-signed-zeros
//@ march: native x86-64-v3 x86-64
//@ options: force
//@ fast: largest smallest chosen stored twice
//@ remark: a reduction in lanes
#include "../planning/grid.h"

KERNEL void largest(ARRAYS) {
  double most = 0;
  EACH(i, 0, n) EACH(j, 0, n) most = fmax(fabs(a[i][j]), most);
  c[0][0] = most;
}

KERNEL void smallest(ARRAYS) {
  double least = 1e9;
  EACH(i, 0, n) EACH(j, 0, i) least = fmin(least, a[i][j] - b[i][j]);
  c[0][0] = least;
}

KERNEL void chosen(ARRAYS) {
  double most = -1e9;
  EACH(i, 0, n) EACH(j, 0, n) most = -a[i][j] > most ? -a[i][j] : most;
  c[0][0] = most;
}

KERNEL void stored(ARRAYS) {
  EACH(i, 0, n) EACH(j, 0, n) if (a[i][j] < c[0][0]) c[0][0] = a[i][j];
}

KERNEL void twice(ARRAYS) {
  double most = -1e9;
  EACH(i, 0, n) EACH(j, 0, n) most = fmax(fmax(most, -a[i][j]), -b[i][j]);
  c[0][0] = most;
}

int main(void) {
  RUN(largest), RUN(smallest), RUN(chosen), RUN(stored), RUN(twice);
}
