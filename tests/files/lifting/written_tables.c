// Tables of row pointers that the nest itself changes, and structures that only look like that.
//@ options: default force
//@ fast: field_beside_pointer
//@ never-original: field_beside_pointer
#include "../hazards/hazard.h"
#include <string.h>

KERNEL void local_window(int n, const double *in, double *out, const double *tap) {
  for (int y = 0; y < n - 7; y++) {
    const double *rows[7];
    for (int k = 0; k < 7; k++) rows[k] = in + (y + k) * n;
    for (int k = 0; k < 7; k++)
      for (int x = 0; x < n; x++) out[y * n + x] += tap[k] * rows[k][x];
  }
}

KERNEL void one_entry(int n, double **rows, double *in, double *out) {
  for (int t = 0; t < n; t++) {
    rows[0] = in + t * n;
    for (int k = 0; k < n; k++)
      for (int j = 0; j < n; j++) out[t * n + j] += rows[k][j];
  }
}

KERNEL void halo(int n, double **u, double **v) {
  for (int t = 0; t < n / 32; t++) {
    u[0] = u[n - 2];
    u[n - 1] = u[1];
    for (int i = 1; i < n - 1; i++)
      for (int j = 0; j < n; j++) v[i][j] = u[i - 1][j] - u[i + 1][j];
    for (int i = 1; i < n - 1; i++)
      for (int j = 0; j < n; j++) u[i][j] = v[i][j];
  }
}

// The copies move the pointers as integers.
KERNEL void copied_entries(int n, double **rows, double **spare, double *out) {
  for (int t = 0; t < n; t++) {
    memcpy(rows + t, spare + t, sizeof *rows);
    for (int k = 0; k < n; k++)
      for (int j = 0; j < n; j++) out[t * n + j] += rows[k][j];
  }
}

// Only the running program knows whether the write hits an entry that the nest reads.
KERNEL void next_table(int n, long at, double **rows, double *in, double *out) {
  for (int t = 0; t < n; t++) {
    rows[at] = in + t * n;
    for (int k = 0; k < n; k++)
      for (int j = 0; j < n; j++) out[t * n + j] += rows[k][j];
  }
}

struct row {
  double *cells;
  double sum;
};

KERNEL void field_beside_pointer(int n, struct row *rows, const double *b, double *c) {
  for (int i = 0; i < n; i++) {
    rows[i].sum = i;
    for (int j = 0; j < n; j++)
      for (int k = 0; k < n; k++) c[i * n + j] += rows[i].cells[k] * b[k * n + j];
  }
}

static double **table(int n, double *cells) {
  double **rows = malloc((n + 1) * sizeof *rows);
  for (int i = 0; i < n; i++) rows[i] = cells + i * n;
  return rows;
}

int main(void) {
  int n = hide(160), size = n * n * 8;
  double *a = small_doubles(n * n), *b = small_doubles(n * n), *c = small_doubles(n * n);
  local_window(n, a, c, b);
  report("local_window", 0, c, size);
  one_entry(n, table(n, a), b, c);
  report("one_entry", 0, c, size);
  copied_entries(n, table(n, a), table(n, b), c);
  report("copied_entries", 0, c, size);
  for (int at = n - 1; at <= n; at++) {
    next_table(n, at, table(n, a), b, c);
    report("next_table", at, c, size);
  }
  struct row *rows = malloc(n * sizeof *rows);
  for (int i = 0; i < n; i++) rows[i].cells = a + i * n;
  field_beside_pointer(n, rows, b, c);
  report("field_beside_pointer", 0, c, size);
  halo(n, table(n, a), table(n, b));
  report("halo", 0, a, size);
}
