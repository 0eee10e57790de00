/* Where LLVM unrolls a loop, a product of its counter and a constant is rounded at compile time.
   Elsewhere it is fused with its sum. The plugin must leave both as they are. */
//@ march: native x86-64-v3 x86-64
//@ options: default force no-optimize
#include "../planning/grid.h"

KERNEL void ramp(ARRAYS) {
  EACH(t, 0, 6) EACH(j, 0, n) a[0][j] += 0.1 * t;
}

KERNEL void clock_time(ARRAYS) {
  double time = 0.3;
  EACH(t, 0, 6) {
    EACH(j, 0, n) a[0][j] = time * 0.7 - a[0][j];
    time += 0.1;
  }
}

static double weights[] = {0.1, 0.2, 0.3, 0.7, 1.1, 1.3};

static void weigh(int n, double *row, const double *table, double factor) {
  EACH(t, 0, 6) EACH(j, 0, n) row[j] -= table[t] * factor;
}

KERNEL void inlined(ARRAYS) { weigh(n, a[0], weights, 1.7); }

static double shifted(double x, int t) { return x - 0.7 * t; }

KERNEL void called(ARRAYS) {
  EACH(t, 0, 6) EACH(j, 0, n) a[0][j] = shifted(a[0][j], t);
}

KERNEL void powers(ARRAYS) {
  EACH(t, -1, 5) EACH(j, 0, n) a[0][j] += pow(b[0][j], t);
}

/* This loop is unrolled only after it has been vectorized. */
KERNEL void short_rows(ARRAYS) {
  if (n >= 64) EACH(i, 0, n) EACH(k, 0, n) EACH(j, 0, 64) c[i][j] = c[i][j] * b[k][j] / 16 + (a[i][k] - 0.1 * j);
}

KERNEL void short_sums(ARRAYS) {
  if (n >= 64) EACH(i, 0, n) EACH(j, 0, 64) c[i][j] -= 0.1 * j;
}

/* Here it is the plugin's code in which the counter becomes a constant. */
KERNEL void first_rows(ARRAYS) {
  EACH(i, 0, (n < 7 ? n : 7)) EACH(j, 0, n) EACH(k, 0, n) c[i][j] += (a[i][k] - 0.7 * i) * b[k][j];
}

int main(void) {
  RUN(ramp), RUN(clock_time), RUN(inlined), RUN(called), RUN(powers);
  RUN(short_rows), RUN(short_sums), RUN(first_rows);
}
