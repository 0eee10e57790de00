/* Idle lanes raise no floating-point exception. The program prints the flags after each kernel.
   Its data is chosen so that the source raises none, not even the inexact one. */
//@ flags: -fno-vectorize -fno-slp-vectorize
//@ march: native x86-64-v3 x86-64
//@ options: force
//@ fast: quotients infinite scaled triangle shortest wavefront converted mixed roots
//@ fast: guarded chosen reciprocal nested extremes tested rooted
#include <fenv.h>
#include <math.h>

#include "../hazards/hazard.h"

#define EACH(v, from, to) for (int v = from; v < to; v++)
#define CUBE EACH(i, 0, n) EACH(j, 0, n) EACH(k, 0, n)
#define ARRAYS int n, double a[restrict n][n], double b[restrict n][n], double c[restrict n][n]

KERNEL void quotients(ARRAYS) { CUBE c[i][j] += a[i][k] / b[k][j]; }

KERNEL void infinite(ARRAYS) { CUBE c[i][j] += a[i][k] * b[k][j]; }

KERNEL void scaled(ARRAYS) { CUBE c[i][j] += (1 / a[i][k]) * (2 / b[k][j]); }

KERNEL void triangle(ARRAYS) {
  EACH(i, 0, n) EACH(j, 0, i + 1) EACH(k, 0, n) c[i][j] += a[i][k] * b[k][j] + 1 / b[k][j];
}

KERNEL void shortest(ARRAYS) {
  CUBE {
    double way = a[i][k] * b[k][j];
    c[i][j] = way < c[i][j] ? way : c[i][j];
  }
}

KERNEL void wavefront(ARRAYS) {
  EACH(i, 1, n) EACH(j, 1, n) c[i][j] = (c[i - 1][j] + c[i][j - 1]) / (c[i - 1][j] + c[i][j - 1]) / b[i][j];
}

KERNEL void converted(ARRAYS) { CUBE c[i][j] += (int)(8 * a[i][k] / b[k][j]); }

KERNEL void mixed(ARRAYS) { CUBE c[i][j] += (float)a[i][k] / (float)b[k][j]; }

KERNEL void roots(ARRAYS) { CUBE c[i][j] += sqrt(a[i][k] * b[k][j] * b[k][j] / a[i][k]); }

KERNEL void guarded(ARRAYS) { CUBE if (b[k][j] != 0) c[i][j] += a[i][k] / b[k][j]; }

KERNEL void chosen(ARRAYS) { CUBE c[i][j] += a[i][k] > 0 ? b[k][j] / a[i][k] / a[i][k] : 1; }

KERNEL void reciprocal(ARRAYS) { CUBE if (a[i][k] * b[k][j] != 0) c[i][j] += a[i][k] * (1 / b[k][j] / b[k][j]); }

KERNEL void nested(ARRAYS) {
  CUBE if (b[k][j] != 0) {
    double ratio = a[i][k] / b[k][j] / b[k][j];
    c[i][j] += ratio > 1 ? ratio : a[i][k] > 1 ? 2 * ratio : 3;
  }
}

/* In these two, the test that the quotient is used under needs the quotient. */
KERNEL void tested(ARRAYS) {
  CUBE if (b[k][j] != 0) {
    double ratio = a[i][k] / b[k][j];
    if (ratio > 1) c[i][j] += ratio * a[i][k];
  }
}

KERNEL void rooted(ARRAYS) {
  CUBE {
    double x = b[k][j], ratio = 0;
    if (x != 0) {
      ratio = x * a[i][k] * a[i][k] / x;
      if (ratio > 0) ratio = sqrt(ratio);
    }
    c[i][j] += ratio;
  }
}

KERNEL void extremes(ARRAYS) {
  double most = 0, least = INFINITY;
  EACH(i, 0, n) EACH(j, 0, i) most = fmax(most, fabs(a[i][j])), least = fmin(least, fabs(b[i][j]));
  c[0][0] = most, c[0][1] = least;
}

/* Powers of two, and `rare` in one cell of seven. */
static double *matrix(int n, double rare) {
  double *cells = malloc(8 * n * n);
  EACH(x, 0, n * n) cells[x] = next() % 7 ? 1 << next() % 4 : rare;
  return cells;
}

static void run(const char *name, void kernel(ARRAYS), double in_a, double in_b) {
  for (int n = hide(37); n < 140; n += 47) {
    double *a = matrix(n, in_a), *b = matrix(n, in_b), *c = matrix(n, 1);
    feclearexcept(FE_ALL_EXCEPT);
    kernel(n, (void *)a, (void *)b, (void *)c);
    report(name, fetestexcept(FE_ALL_EXCEPT), c, 8 * n * n);
    free(a), free(b), free(c);
  }
}

#define RUN(kernel, in_a, in_b) run(#kernel, kernel, in_a, in_b)

int main(void) {
  RUN(quotients, 0, 1), RUN(infinite, INFINITY, INFINITY), RUN(scaled, 1, 1);
  RUN(triangle, INFINITY, INFINITY), RUN(shortest, INFINITY, INFINITY), RUN(wavefront, 1, 1);
  RUN(converted, 1, 1), RUN(mixed, 1, 1), RUN(roots, 1, 1), RUN(guarded, 0, 0), RUN(chosen, 0, 0);
  RUN(reciprocal, 0, 0), RUN(nested, 0, 0), RUN(extremes, 1, 1);
  RUN(tested, 0, 0), RUN(rooted, 0, 0);
}
