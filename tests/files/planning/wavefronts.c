/* Tables and in-place sweeps, with one row in each lane. */
//@ march: native x86-64-v3
//@ fast: nine_point backwards two_fields distance subsequence one_row two_rows best_score by_diagonals
//@ remark: in vectors
#include "grid.h"

#define INTERIOR EACH(i, 2, n - 2) EACH(j, 2, n - 2)
#define INTS int(*d)[n] = (void *)a, *s = (void *)b, *t = (void *)c

static int least(int x, int y) { return x < y ? x : y; }

KERNEL void nine_point(ARRAYS) {
  INTERIOR a[i][j] = 0.2 * (a[i - 1][j] + a[i][j - 1] + a[i][j + 1] + a[i + 1][j]) +
                     0.05 * (a[i - 1][j - 1] + a[i - 1][j + 1] + a[i + 1][j - 1] + a[i + 1][j + 1]);
}

KERNEL void backwards(ARRAYS) {
  for (int i = n - 3; i >= 2; i--)
    for (int j = n - 3; j >= 2; j--)
      a[i][j] = 0.2 * (a[i + 2][j] + a[i][j + 2] + a[i][j + 1] + a[i - 2][j]) + b[i + 1][j] * b[i][j - 1];
}

KERNEL void two_fields(ARRAYS) {
  INTERIOR {
    b[i][j] = 0.5 * (b[i][j - 1] + a[i - 1][j]);
    a[i][j] = 0.25 * (a[i][j] + b[i][j] + b[i - 1][j - 1]) + c[0][j];
  }
}

KERNEL void distance(ARRAYS) {
  INTS;
  EACH(i, 1, n) EACH(j, 1, n)
    d[i][j] = least(d[i - 1][j - 1] % 64 + (s[i] < t[j]), least(d[i - 1][j] & 1023, d[i][j - 1] & 1023) + 1);
}

KERNEL void subsequence(ARRAYS) {
  INTS;
  EACH(i, 1, n) EACH(j, 1, n) {
    if (s[i] < t[j]) d[i][j] = d[i - 1][j - 1] ^ j;
    else d[i][j] = least(d[i - 1][j], d[i][j - 1]);
  }
}

KERNEL void one_row(ARRAYS) {
  double *row = *a;
  EACH(i, 1, n) {
    double corner = row[0];
    row[0] = i;
    EACH(j, 1, n) {
      double above = row[j];
      row[j] = 0.3 * (corner + above + row[j - 1]) + b[0][i] * c[0][j];
      corner = above;
    }
  }
}

KERNEL void two_rows(ARRAYS) {
  double *old = a[0], *new = b[0];
  EACH(i, 1, n) {
    new[0] = i;
    EACH(j, 1, n) new[j] = 0.3 * (old[j - 1] + old[j] + new[j - 1]) + c[0][i] * c[0][j];
    double *spare = old;
    old = new, new = spare;
  }
}

KERNEL void best_score(ARRAYS) {
  INTS;
  int best = 0;
  EACH(i, 1, n) EACH(j, 1, n) {
    int score = (d[i - 1][j] & 1023) + (d[i][j - 1] & 255) - (s[i] < t[j] ? 700 : 3);
    if (score < 0) score = 0;
    d[i][j] = score;
    if (score > best) best = score;
  }
  d[0][0] = best;
}

KERNEL void by_diagonals(ARRAYS) {
  EACH(span, 1, n) EACH(i, 0, n - span) {
    int j = i + span;
    double least = b[i][j];
    EACH(k, i, j) least = fmin(least, a[i][k] + a[k + 1][j]);
    a[i][j] = least;
  }
}

int main(void) {
  RUN(nine_point), RUN(backwards), RUN(two_fields), RUN(distance), RUN(subsequence), RUN(one_row);
  RUN(two_rows), RUN(best_score), RUN(by_diagonals);
}
