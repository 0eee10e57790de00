/* Only by reordering the maximum can the loop over j run in vectors. */
//@ march: native x86-64
//@ fast: fold
//@ remark: with a parallel interior
#define T int
#include "grid.h"

static int larger(int x, int y) { return x > y ? x : y; }

KERNEL void fold(ARRAYS) {
  for (int i = n - 2; i >= 0; i--)
    EACH(j, i + 1, n) {
      a[i][j] = larger(a[i][j], a[i][j - 1]);
      EACH(k, i + 1, j) a[i][j] = larger(a[i][j], a[i][k] + a[k + 1][j]);
    }
}

int main(void) { RUN(fold); }
