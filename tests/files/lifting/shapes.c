// Everyday C.
//@ options: force
//@ fast: parity_index parity_pointers flat_copy copy_call move_call members records halves
//@ fast: either_array walking row_table narrow_sizes clamped nearest classes three_channels
//@ never-original: parity_index parity_pointers flat_copy copy_call move_call members records halves
#include "../hazards/hazard.h"
#include <math.h>
#include <string.h>

#define FOR(i, from, to) for (int i = from; i < to; i++)
#define SWEEP(to, from)                                                                            \
  FOR(i, 1, n - 1) FOR(j, 1, m - 1) (to)[i * m + j] =                                              \
      0.25 * ((from)[(i - 1) * m + j] + (from)[(i + 1) * m + j] + (from)[i * m + j - 1])

KERNEL void parity_index(int steps, int n, int m, double u[2][n][m]) {
  FOR(t, 0, steps) FOR(i, 1, n - 1) FOR(j, 1, m - 1)
    u[(t + 1) % 2][i][j] = 0.5 * (u[t % 2][i - 1][j] + u[t % 2][i][j + 1]);
}

KERNEL void parity_pointers(int steps, int n, int m, double *a, double *b) {
  FOR(t, 0, steps) {
    double *from = t % 2 ? b : a, *to = t % 2 ? a : b;
    SWEEP(to, from);
  }
}

KERNEL void flat_copy(int steps, int n, int m, double *a, double *b) {
  FOR(t, 0, steps) {
    SWEEP(b, a);
    FOR(x, 0, n * m) a[x] = b[x];
  }
}

KERNEL void copy_call(int steps, int n, int m, double *a, double *b) {
  FOR(t, 0, steps) {
    SWEEP(b, a);
    memcpy(a, b, sizeof *a * n * m);
  }
}

KERNEL void move_call(int steps, int n, int m, double *a, double *b) {
  FOR(t, 0, steps) {
    SWEEP(b, a);
    memmove(a, b, sizeof *a * n * m);
  }
}

struct grid { int n, m; double *now, *next; };
KERNEL void members(int steps, struct grid *g) {
  FOR(t, 0, steps) {
    int n = g->n, m = g->m;
    SWEEP(g->next, g->now);
    double *old = g->now;
    g->now = g->next, g->next = old;
  }
}

struct body { double x, force; float mass; int hits; };
KERNEL void records(int n, struct body *p) {
  FOR(i, 0, n) FOR(j, 0, n) p[i].force += p[j].mass * (p[j].x - p[i].x);
}

KERNEL void halves(int steps, int n, int m, double *a) {
  double *b = a + n * m;
  FOR(t, 0, steps) {
    SWEEP(b, a);
    SWEEP(a, b);
  }
}

KERNEL void either_array(int n, int m, double *c, const double *a, const double *b) {
  FOR(i, 0, n) FOR(j, 0, m) c[i * m + j] += c[i * m + j] > 4 ? a[i * m + j] : b[i * m + j];
}

KERNEL void walking(int n, int m, double *y, const double *a, const double *x) {
  for (double *end = y + n; y != end; y++)
    for (const double *p = x; p < x + m;) *y += *a++ * *p++;
}

KERNEL void row_table(int n, double **c, double **a) {
  FOR(i, 0, n) FOR(j, 0, n) FOR(k, 0, n) c[i][j] += a[i][k] * a[k][j];
}

KERNEL void narrow_sizes(unsigned n, unsigned m, double *c, const double *a) {
  for (unsigned i = 0; i < n; i++)
    for (unsigned j = m; j-- > 0;) c[i * m + j] += a[j * n + i];
}

KERNEL void clamped(int n, int m, double *c, const double *a) {
  FOR(i, 0, n) FOR(j, 0, m) FOR(d, -2, 3) {
    int at = j + d < 0 ? 0 : j + d >= m ? m - 1 : j + d;
    c[i * m + j] += a[i * m + at];
  }
}

KERNEL void nearest(int n, int m, double *best, const double *a) {
  FOR(i, 0, n) {
    double least = INFINITY;
    int at = -1;
    FOR(j, 0, m) if (sqrt(a[i * m + j]) < least) least = sqrt(a[i * m + j]), at = j;
    best[i] = at;
  }
}

KERNEL void classes(int n, int m, double *c, const double *a) {
  FOR(i, 0, n) FOR(j, 0, m) {
    double x = 1 / (a[j] - 3) * (a[i] - 4);
    c[i * m + j] = isnormal(x) ? __builtin_powi(x, 5) + __builtin_powi(x, -2) : isinf(x);
  }
}

KERNEL void three_channels(int n, int m, unsigned char *out, const unsigned char *in) {
  FOR(i, 1, n - 1) FOR(j, 0, m) FOR(c, 0, 3)
    out[(i * m + j) * 3 + c] = (in[((i - 1) * m + j) * 3 + c] + in[((i + 1) * m + j) * 3 + c]) / 2;
}

#define RUN(...)                                                                                   \
  do {                                                                                             \
    a = small_doubles(4 * n * m), b = a + 2 * n * m;                                               \
    __VA_ARGS__;                                                                                   \
    report(#__VA_ARGS__, 0, a, 4 * n * m * 8);                                                     \
  } while (0)

int main(void) {
  int n = hide(19), m = hide(23), steps = hide(5);
  double *a, *b, *rows[2][19];
  RUN(parity_index(steps, n, m, (void *)a));
  RUN(parity_pointers(steps, n, m, a, b));
  RUN(flat_copy(steps, n, m, a, b));
  RUN(copy_call(steps, n, m, a, b));
  RUN(move_call(steps, n, m, a, b));
  RUN(members(steps, &(struct grid){n, m, a, b}));
  RUN(FOR(i, 0, n)((struct body *)a)[i].mass = i; records(n, (struct body *)a));
  RUN(halves(steps, n, m, a));
  RUN(either_array(n, m, a, b, b + n * m));
  RUN(walking(n, m, a, b, b + 5));
  RUN(FOR(i, 0, n) rows[0][i] = a + i * m, rows[1][i] = b + i * m; row_table(n, rows[0], rows[1]));
  RUN(narrow_sizes(n, m, a, b));
  RUN(clamped(n, m, a, b));
  RUN(nearest(n, m, a, b));
  RUN(classes(n, m, a, b));
  RUN(three_channels(n, m, (void *)a, (void *)b));
}
