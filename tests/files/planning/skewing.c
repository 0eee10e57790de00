//@ march: native x86-64
//@ options: force force;time-tile=3;vector-tile=40 force;parallel
//@ flags: -fopenmp
//@ env: OMP_NUM_THREADS=3
//@ fast: copy_back swapped line cube sweep
//@ remark: time tiles of
//@ remark: a wavefront of
#include "grid.h"

#define INTERIOR EACH(i, 1, n - 1) EACH(j, 1, n - 1)
#define AROUND(u) (u[i - 1][j] + u[i + 1][j] + u[i][j - 1] + u[i][j + 1])

KERNEL void copy_back(ARRAYS) {
  EACH(t, 0, n / 4) {
    INTERIOR b[i][j] = 0.25 * AROUND(a);
    INTERIOR a[i][j] = b[i][j];
  }
}

KERNEL void swapped(ARRAYS) {
  EACH(t, 0, n / 4) {
    INTERIOR b[i][j] = 0.2 * (AROUND(a) + a[i][j]);
    EACH(i, 1, n - 1) b[i][0] = b[i][1];
    T(*old)[n] = a;
    a = b;
    b = old;
  }
}

KERNEL void line(ARRAYS) {
  T *u = *a, *v = *b;
  EACH(t, 0, n / 2) {
    EACH(x, 1, n * n - 1) v[x] = (u[x - 1] + u[x] + u[x + 1]) / 3;
    EACH(x, 1, n * n - 1) u[x] = (v[x - 1] + v[x] + v[x + 1]) / 3;
  }
}

KERNEL void cube(ARRAYS) {
  int m = (int)cbrt(n * n) - 1;
  T(*u)[m + 1][m + 1] = (void *)a, (*v)[m + 1][m + 1] = (void *)b;
  EACH(t, 0, n / 16) {
    EACH(i, 1, m) EACH(j, 1, m) EACH(k, 1, m)
      v[i][j][k] = 0.25 * (u[i - 1][j][k] + u[i][j + 1][k] + u[i][j][k - 1] + u[i + 1][j][k + 1]);
    EACH(i, 1, m) EACH(j, 1, m) EACH(k, 1, m) u[i][j][k] = v[i][j][k];
  }
}

KERNEL void sweep(ARRAYS) { INTERIOR a[i][j] = (AROUND(a) + a[i - 1][j + 1]) / 5; }

int main(void) { RUN(copy_back), RUN(swapped), RUN(line), RUN(cube), RUN(sweep); }
