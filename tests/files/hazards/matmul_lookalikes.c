//@ march: native x86-64
//@ options: default force
/* Nests that resemble C += A*B but differ in one detail each: triangular range, offset
   start, step 2, shifted operand, non-sum update, extra store, or C as an operand. */

#include "hazard.h"

#define ARGS long n, double c[restrict][n], double a[restrict][n], double b[restrict][n]
#define EACH(v, from, to) for (long v = from; v < to; v++)

KERNEL void plain(ARGS) { EACH(i, 0, n) EACH(j, 0, n) EACH(k, 0, n) c[i][j] += a[i][k] * b[k][j]; }
KERNEL void lower(ARGS) { EACH(i, 0, n) EACH(j, 0, i + 1) EACH(k, 0, n) c[i][j] += a[i][k] * b[k][j]; }
KERNEL void ragged(ARGS) { EACH(i, 0, n) EACH(k, 0, i + 1) EACH(j, 0, n) c[i][j] += a[i][k] * b[k][j]; }
KERNEL void inset(ARGS) { EACH(i, 3, n) EACH(j, 2, n) EACH(k, 1, n) c[i][j] += a[i][k] * b[k][j]; }
KERNEL void even_k(ARGS) {
  EACH(i, 0, n) EACH(k, 0, n) if (k % 2 == 0) EACH(j, 0, n) c[i][j] += a[i][k] * b[k][j];
}
KERNEL void lagged(ARGS) { EACH(i, 0, n) EACH(j, 0, n) EACH(k, 0, n - 1) c[i][j] += a[i][k + 1] * b[k][j]; }
KERNEL void seesaw(ARGS) { EACH(i, 0, n) EACH(j, 0, n) EACH(k, 0, n) c[i][j] = a[i][k] * b[k][j] - c[i][j]; }
KERNEL void gram(ARGS) {
  (void)b;
  EACH(i, 0, n) EACH(j, 0, n) EACH(k, 0, n) c[i][j] += a[i][k] * a[k][j];
}
KERNEL void mirrored(ARGS) {
  EACH(i, 0, n) EACH(j, 0, n) EACH(k, 0, n) c[i][j] += a[i][k] * b[k][j] + a[k][i];
}
KERNEL void scribble(ARGS) {
  EACH(i, 0, n) EACH(k, 0, n) EACH(j, 0, n) { c[i][j] += a[i][k] * b[k][j]; b[k][j] = -b[k][j]; }
}
KERNEL void paths(ARGS) {
  (void)a;
  EACH(i, 0, n) EACH(k, 0, n) EACH(j, 0, n) {
    double via = c[i][k] + b[k][j] + 9;
    c[i][j] = via < c[i][j] * 64 ? via : c[i][j];
  }
}

int main(void) {
  long n = hide(131);
  struct { const char *name; void (*run)(long, double (*)[n], double (*)[n], double (*)[n]); } all[11];
  int count = 0;
#define ADD(f) all[count].name = #f, all[count++].run = f
  ADD(plain); ADD(lower); ADD(ragged); ADD(inset); ADD(even_k); ADD(lagged);
  ADD(seesaw); ADD(gram); ADD(mirrored); ADD(scribble); ADD(paths);
  for (int t = 0; t < count; t++) {
    double *a = small_doubles(n * n), *b = small_doubles(n * n), *c = small_doubles(n * n);
    all[t].run(n, (void *)c, (void *)a, (void *)b);
    report(all[t].name, 0, c, n * n * sizeof *c);
    report(all[t].name, 1, b, n * n * sizeof *b);
    fflush(stdout);
    free(a);
    free(b);
    free(c);
  }
}
