//@ march: native x86-64
//@ fast: lu cholesky solve solve_one orthogonalize shortest_paths
//@ remark: with a parallel interior
//@ remark: the pivot row and column split off
#include "grid.h"

KERNEL void lu(ARRAYS) {
  EACH(k, 0, n) EACH(i, k + 1, n) {
    a[i][k] /= a[k][k];
    EACH(j, k + 1, n) a[i][j] -= a[i][k] * a[k][j];
  }
}

KERNEL void cholesky(ARRAYS) {
  EACH(i, 0, n) EACH(j, 0, i + 1) {
    T rest = a[i][j];
    EACH(k, 0, j) rest -= a[i][k] * a[j][k];
    a[i][j] = i == j ? sqrt(rest) : rest / a[j][j];
  }
}

KERNEL void solve(ARRAYS) {
  EACH(j, 0, n) EACH(i, 0, n) {
    EACH(k, 0, i) b[i][j] -= a[i][k] * b[k][j];
    b[i][j] /= a[i][i];
  }
}

KERNEL void solve_one(ARRAYS) {
  EACH(i, 0, n) {
    EACH(k, 0, i) b[0][i] -= a[i][k] * b[0][k];
    b[0][i] /= a[i][i];
  }
}

KERNEL void orthogonalize(ARRAYS) {
  EACH(j, 0, n) {
    EACH(k, 0, j) {
      T dot = 0;
      EACH(i, 0, n) dot += a[i][k] * a[i][j];
      EACH(i, 0, n) a[i][j] -= dot * a[i][k];
    }
    T norm = 0;
    EACH(i, 0, n) norm += a[i][j] * a[i][j];
    norm = sqrt(norm);
    EACH(i, 0, n) a[i][j] /= norm;
  }
}

KERNEL void shortest_paths(ARRAYS) {
  EACH(k, 0, n) EACH(i, 0, n) EACH(j, 0, n) a[i][j] = fmin(a[i][j], a[i][k] + a[k][j]);
}

int main(void) {
  RUN(lu), RUN(cholesky), RUN(solve), RUN(solve_one), RUN(orthogonalize), RUN(shortest_paths);
}
