/* Nests that are in their best order already are left as they are. */
//@ never-fast: add running_sum
//@ remark: no schedule is clearly faster
#include "grid.h"

KERNEL void add(ARRAYS) { EACH(i, 0, n) EACH(j, 0, n) c[i][j] = a[i][j] + b[i][j]; }

KERNEL void running_sum(ARRAYS) {
  T sum = 0;
  EACH(i, 0, n) EACH(j, 0, n) sum += a[i][j];
  c[0][0] = sum;
}

int main(void) { RUN(add), RUN(running_sum); }
