// Loads and divisions that the first iteration does not get to. The guard may make them only if,
// and where, the source does.
//@ options: force
//@ fast: two_places row_before row_after clamped_row wrapped_test restored
//@ fast: size_after_rows two_tables after_lengths shrinking
#include "../hazards/hazard.h"
#include <sys/mman.h>

struct row {
  double *cells;
  long length;
};

KERNEL void two_places(long n, long p, long q, long *a, long *b) {
  for (long i = 0; i < n; i++) {
    long x = n > 20 ? p / q : 0;
    for (long j = 0; j < n; j++) a[i * n + j] += x;
    if (i > 0)
      for (long j = 0; j < n; j++) b[i * n + j] += p / q;
  }
}

KERNEL void row_before(long n, double *a, const struct row *rows) {
  for (long i = 0; i < n; i++)
    if (i > 0) {
      struct row row = rows[i - 1];
      for (long j = 0; j < row.length; j++) a[i * n + j] += row.cells[j];
    }
}

KERNEL void row_after(long n, double *a, const struct row *rows) {
  for (long i = n - 1; i >= 0; i--)
    for (long k = i + 1; k < n; k++) {
      struct row row = rows[k];
      for (long j = 0; j < row.length; j++) a[i * n + j] += row.cells[j];
    }
}

KERNEL void clamped_row(long n, long p, double **table) {
  double *x = table[p > 0 ? p : 0];
  for (long i = 1; i < n; i++)
    for (long j = 0; j < n; j++) table[i][j] += x[j];
}

KERNEL void wrapped_test(long n, long q, double *a, const long *extra) {
  for (long i = 0; i < n; i++)
    if (i > 0 && (int)(i + q) > 0) {
      long length = *extra + 5;
      for (long j = 0; j < length; j++) a[i * n + j] += 1;
    }
}

// The size of the work can be read only after a test of all rows.
KERNEL void size_after_rows(long n, double **table, const double *b, const char *size) {
  for (long t = 0; t < n; t++) {
    for (long i = 0; i < n; i++)
      for (long j = 0; j < n; j++) table[i][j] += b[j];
    long count = **(long *const *)size;
    for (long i = 0; i < count; i++)
      for (long k = 0; k < n; k++)
        for (long j = 0; j < n; j++) table[i][j] += b[k * n + j];
  }
}

// The range of `i - 1` starts at -1, but no iteration reads that row.
KERNEL void odd_rows(long n, double *a, const struct row *rows) {
  for (long i = 0; i < n; i++)
    if (i & 1)
      for (long j = 0; j < n; j++) a[i * n + j] += rows[i - 1].cells[j];
}

// A short row in the second table ends the loop, so the first may be short too.
KERNEL long two_tables(long n, long m, double *a, const struct row *r, const struct row *s) {
  for (long i = 0; i < n; i++) {
    if (r[i].length < m) return -1;
    if (s[i].length < m) return i;
    for (long j = 0; j < m; j++) a[i * m + j] += r[i].cells[j] * s[i].cells[j];
  }
  return -2;
}

// The inner loop gets to a row of `s` only after the outer one has passed that row of `r`.
KERNEL long triangle(long n, long m, double *a, const struct row *r, const struct row *s) {
  for (long i = 0; i < n; i++) {
    if (r[i].length < m) return i;
    for (long h = 0; h <= i; h++) {
      if (s[h].length < m) return -2;
      for (long j = 0; j < m; j++) a[i * m + j] += r[i].cells[j] * s[h].cells[j];
    }
  }
  return -1;
}

KERNEL long after_lengths(long n, long parts, double *a, const struct row *rows) {
  for (long t = 0; t < n; t++) {
    for (long i = 0; i < n; i++) {
      if (rows[i].length < n) return i;
      for (long j = 0; j < n; j++) a[i * n + j] += rows[i].cells[j];
    }
    long count = n / parts;
    for (long i = 0; i < n; i++)
      for (long j = 0; j < count; j++) a[i * n + j] += 1;
  }
  return -1;
}

// The first row may hold the number of rows.
KERNEL void shrinking(const long *count, long m, long **table) {
  for (long i = 0; i < *count; i++)
    for (long j = 0; j < m; j++) table[i][j] = table[i][j] / 4 + 1;
}

KERNEL void bump(volatile long *cell, long by) { *cell += by; }

// What is stored back was loaded ahead of the nest, and the cell may have changed since.
KERNEL void restored(long n, long by, long *a, long *cell) {
  long old = *cell;
  bump(cell, by);
  for (long i = 0; i < n; i++) {
    for (long j = 0; j < n; j++) a[i * n + j] += old;
    long now = *cell;
    *cell = old;
    for (long j = 0; j < n; j++) a[i * n + j] += now * j;
  }
}

int main(void) {
  long n = hide(12), size = n * n * 8, one = 1, *a = calloc(size, 1), *b = calloc(size, 1);
  two_places(n, 70, hide(7), a, b);
  report("two_places", 0, b, size);

  // A page between two that cannot be read.
  char *pages = mmap(0, 3 * 4096, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  mprotect(pages + 4096, 4096, PROT_READ | PROT_WRITE);
  struct row *first = (struct row *)(pages + 4096), *last = (struct row *)(pages + 8192) - n;
  double *c = small_doubles(n * n), *table[12];
  for (long i = 0; i < n; i++) first[i] = last[i] = (struct row){table[i] = small_doubles(n), n};
  row_before(n, c, first);
  row_after(n, c, last);
  odd_rows(n, c, first);
  long *count = &n;
  size_after_rows(n, table, c, (const char *)&count);
  printf("%ld %ld\n", two_tables(n, n, c, last, first), after_lengths(n, 2, c, first));
  first[n - 1].length = 0;
  printf("%ld %ld\n", two_tables(99, n, c, last, first), after_lengths(n, hide(0), c, first));
  printf("%ld\n", triangle(99, n, c, first, last));
  report("rows", 0, c, size);

  long **whole_rows = (long **)(pages + 8192) - n;
  for (long i = 0; i < n; i++) whole_rows[i] = a + i * n;
  shrinking(&n, n, whole_rows);
  a[0] = 40;
  shrinking(a, n, whole_rows);
  report("shrinking", 0, a, size);

  for (int is_odd = 0; is_odd < 2; is_odd++) {
    clamped_row(n, is_odd ? -100000000 : 1, table);
    report("clamped_row", is_odd, table[5], n * 8);
    wrapped_test(n, is_odd ? INT32_MAX : 0, c, is_odd ? 0 : &one);
    report("wrapped_test", is_odd, c, size);
    restored(n, is_odd * 100, a, &one);
    report("restored", is_odd, a, size);
  }
}
