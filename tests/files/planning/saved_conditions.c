/* A condition from an outer loop is kept in an array, which vectors and scalars both access. */
//@ march: native x86-64
//@ options: force
//@ fast: saved
#include "grid.h"

KERNEL void saved(ARRAYS) {
  T *u = *a, *v = *b;
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      for (int k = 0; k < n - j; k++) {
        u[i] = 0.1875 * (j * 0.0625) < i * 0.0625 ? 0.1875 : i;
        if (v[j * n + k] < 0.0625) v[j * n + i] = 0.1875;
      }
}

int main(void) { RUN(saved); }
