//@ march: native x86-64
//@ options: default force
/* Flat i*ld+j indexing where the row stride is sometimes below the row length, or 1,
   or 0, so that different (i, j) name the same element. */

#include "hazard.h"

KERNEL void stamp(int rows, int cols, int ld, uint32_t *restrict a,
                  const uint32_t *restrict w) {
  for (int j = 0; j < cols; j++)
    for (int i = 0; i < rows; i++)
      a[i * ld + j] = a[i * ld + j] * 7 + w[i * cols + j];
}

KERNEL void stamp_vla(long rows, long cols, long ld, uint32_t *restrict a,
                      const uint32_t (*restrict w)[cols]) {
  for (long j = 0; j < cols; j++)
    for (long i = 0; i < rows; i++)
      a[i * ld + j] = a[i * ld + j] * 7 + w[i][j];
}

int main(void) {
  int rows = (int)hide(230), cols = (int)hide(170);
  const int lds[] = {cols + 5, cols, cols - 1, cols / 2, 1, 0};
  uint32_t *w = random_words(rows * cols);
  for (int t = 0; t < 6; t++) {
    uint32_t *a = random_words(rows * (cols + 5));
    stamp(rows, cols, (int)hide(lds[t]), a, w);
    stamp_vla(rows, cols, hide(lds[t]), a, (void *)w);
    report("ld", t, a, rows * (cols + 5) * sizeof *a);
    free(a);
  }
  free(w);
}
