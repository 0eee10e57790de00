/* The checker accepts rewrites of nests whose bounds have cases, strides and several writers. */
//@ options: force
//@ fast: shorter_side two_halves even_cells two_levels banded_diagonals clipped_zeros
#include "grid.h"

static long least(long x, long y) { return x < y ? x : y; }

KERNEL void shorter_side(ARRAYS) {
  T *w = *c;
  EACH(i, 0, least(n, 40)) {
    EACH(j, 0, least(n, 50)) w[j] = a[i][j] * 2;
    EACH(j, 1, least(n, 50)) b[i][j] = w[j] - w[j - 1];
  }
}

KERNEL void two_halves(ARRAYS) {
  T *w = *c;
  EACH(i, 0, n) {
    EACH(j, 0, n / 2) w[j] = a[i][j];
    EACH(j, n / 2, n) w[j] = b[i][j];
    EACH(j, 0, n) a[i][j] = w[n - 1 - j];
  }
}

KERNEL void even_cells(ARRAYS) {
  T *w = *c;
  EACH(i, 0, n) {
    EACH(j, 0, n / 2) w[2 * j] = a[i][j];
    EACH(j, 1, n / 2) b[i][j] = w[2 * j] + w[2 * j - 2];
  }
}

KERNEL void two_levels(ARRAYS) {
  T *w = *c, *v = c[1];
  EACH(i, 0, n) {
    EACH(j, 0, n) w[j] = a[i][j] + 1;
    EACH(j, 0, n) v[j] = w[j] * w[n - 1 - j];
    EACH(j, 0, n) b[i][j] = v[n - 1 - j];
  }
}

KERNEL void banded_diagonals(ARRAYS) {
  EACH(span, 1, least(n, 20)) EACH(i, 0, n - span) {
    T sum = i;
    EACH(k, i, i + span) sum = fmin(sum, a[i][k] + a[k + 1][i + span]);
    a[i][i + span] = sum + span;
  }
}

KERNEL void clipped_zeros(ARRAYS) {
  EACH(i, 0, n) EACH(k, 0, least(i + 9, n)) if (a[i][k] != 0) EACH(j, 0, n) c[i][j] += a[i][k] * b[k][j];
}

/* The guard may not sample the condition between the iterations that test it. */
KERNEL void every_seventh(ARRAYS) {
  EACH(i, 0, n) EACH(k, 0, n) if (k % 7 == 0 && a[i][k] > 0.2) EACH(j, 0, n) c[i][j] += b[k][j];
}

int main(void) {
  RUN(shorter_side), RUN(two_halves), RUN(even_cells), RUN(two_levels), RUN(banded_diagonals);
  RUN(clipped_zeros), RUN(every_seventh);
}
