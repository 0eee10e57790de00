// Nests whose scalars or scratch rows, expanded along their loops, would take over 16 MiB.
#include <stdio.h>
#include <sys/resource.h>

#define KERNEL __attribute__((noinline)) void

KERNEL standardize(long m, long n, double *a) {
  for (long j = 0; j < n; j++) {
    double mean = 0, spread = 0;
    for (long i = 0; i < m; i++) mean += a[i * n + j];
    mean /= m;
    for (long i = 0; i < m; i++) spread += (a[i * n + j] - mean) * (a[i * n + j] - mean);
    for (long i = 0; i < m; i++) a[i * n + j] = (a[i * n + j] - mean) / (spread + 1);
  }
}

// The sum is expanded along a sequential loop too.
KERNEL repeat(long steps, long m, long n, double *a, double *x, double *y) {
  for (long t = 0; t < steps; t++) {
    for (long j = 0; j < n; j++) {
      double sum = 0;
      for (long i = 0; i < m; i++) sum += a[i * n + j] * x[i];
      y[j] = 0.5 * sum + 1;
    }
    for (long i = 0; i < m; i++) x[i] = y[i];
  }
}

// Each row needs all of `row`, so only the number of its copies can shrink.
KERNEL filter_rows(long m, long n, long depth, double *a, double *b, double *row, double *c) {
  for (long i = 0; i < m; i++) {
    for (long j = 0; j < n; j++) {
      row[j] = 0;
      for (long k = 0; k < depth; k++) row[j] += a[i * depth + k] * b[k * n + j];
    }
    for (long j = 0; j < n; j++) c[i * n + j] = row[j] - row[n - 1 - j];
  }
}

enum { LONG = 1500007, CELLS = 3 * LONG };
static double a[CELLS], x[1000], y[LONG], row[20000];

static long peak_kib(void) {
  struct rusage usage;
  getrusage(RUSAGE_SELF, &usage);
  return usage.ru_maxrss;
}

static void report(const double *cells, long count) {
  double sum = 0;
  for (long i = 0; i < count; i++) sum += cells[i] * (i % 7 + 1);
  printf("%a\n", sum);
}

int main(void) {
  for (long i = 0; i < CELLS; i++) a[i] = y[i % LONG] = x[i % 1000] = i % 11;
  long before = peak_kib();
  for (volatile long part = 100; part > 0; part -= 99) {
    standardize(3, LONG / part, a);
    report(a, CELLS);
    repeat(2, 3, LONG / part, a, x, y);
    report(y, LONG);
    filter_rows(60, 20000 / part, 16, x, a, row, y);
    report(y, LONG);
  }
  puts(peak_kib() - before < 17 << 10 ? "modest" : "greedy");
}
