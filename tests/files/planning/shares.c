/* Reductions whose order does not matter run with a share in each lane. */
//@ march: native x86-64
//@ options: force
//@ fast: residual nearest stored integers signed_zeros
//@ remark: a reduction in lanes
#include "grid.h"

KERNEL void residual(ARRAYS) {
  EACH(t, 0, n / 8) {
    double most = 0;
    EACH(i, 1, n - 1) EACH(j, 1, n - 1) {
      b[i][j] = 0.25 * (a[i - 1][j] + a[i + 1][j] + a[i][j - 1] + a[i][j + 1]);
      double change = fabs(b[i][j] - a[i][j]);
      if (change > most) most = change;
    }
    EACH(i, 1, n - 1) EACH(j, 1, n - 1) a[i][j] = b[i][j];
    c[0][t] = most;
  }
}

KERNEL void nearest(ARRAYS) {
  a[0][n - 1] = NAN;
  double least = INFINITY;
  EACH(i, 0, n) EACH(j, 0, n) {
    double square = (a[i][j] - b[i][j]) * (a[i][j] - b[i][j]);
    least = square < least ? square : least;
  }
  a[0][n - 1] = least;
}

KERNEL void stored(ARRAYS) {
  EACH(i, 0, n) EACH(j, 0, n) if (fabs(a[i][j]) > c[0][0]) c[0][0] = fabs(a[i][j]);
}

KERNEL void integers(ARRAYS) {
  unsigned(*cells)[n] = (void *)a, sum = 7, product = 1, bits = 5, all = -1, least = -1;
  EACH(i, 0, n) EACH(j, 0, i) {
    sum -= cells[i][j];
    product *= cells[i][j] | 1;
    bits ^= cells[i][j];
    all &= cells[i][j] | 0xff00;
    least = cells[i][j] < least ? cells[i][j] : least;
  }
  b[0][0] = sum + 3 * product + 5 * bits + 7 * all + 9 * least;
}

/* The first zero wins, so these lanes must not have shares. */
KERNEL void signed_zeros(ARRAYS) {
  EACH(i, 0, n) EACH(j, 0, n) a[i][j] = j < 3 ? -1.0 : j == 3 ? -0.0 : 0.0;
  double most = -2;
  EACH(i, 0, n) EACH(j, 0, n) most = a[i][j] > most ? a[i][j] : most;
  b[0][0] = most;
}

int main(void) { RUN(residual), RUN(nearest), RUN(stored), RUN(integers), RUN(signed_zeros); }
