//@ march: native x86-64-v3 x86-64
//@ options: default force parallel
//@ flags: -fopenmp
//@ env: OMP_NUM_THREADS=3
//@ fast: plain scaled transposed lower symmetric distances
//@ remark: register tiles of
//@ remark: packed operands
//@ remark: a version for short rows
#include "grid.h"

KERNEL void plain(ARRAYS) { EACH(j, 0, n) EACH(k, 0, n) EACH(i, 0, n) c[i][j] += a[i][k] * b[k][j]; }

KERNEL void scaled(ARRAYS) {
  EACH(i, 0, n) EACH(j, 0, n) {
    T sum = 0;
    EACH(k, 0, n) sum += 0.3 * a[i][k] * b[k][j];
    c[i][j] = sum + 0.7 * c[i][j];
  }
}

KERNEL void transposed(ARRAYS) {
  EACH(i, 0, n) EACH(j, 0, n) EACH(k, 0, n) c[i][j] += a[k][i] * b[j][k];
}

KERNEL void lower(ARRAYS) {
  EACH(i, 0, n) EACH(j, 0, i + 1) EACH(k, 0, n) c[i][j] += a[i][k] * a[j][k];
}

/* The streamed loop's bound depends on the jammed row. */
KERNEL void symmetric(ARRAYS) {
  EACH(i, 0, n) EACH(j, 0, n) EACH(k, 0, i) c[i][j] += a[i][k] * b[k][j];
}

KERNEL void distances(ARRAYS) {
  EACH(i, 0, n) EACH(j, 0, n) EACH(k, 0, n)
    if (a[i][k] + b[k][j] < c[i][j]) c[i][j] = a[i][k] + b[k][j];
}

int main(void) {
  RUN(plain), RUN(scaled), RUN(transposed), RUN(lower), RUN(symmetric), RUN(distances);
}
