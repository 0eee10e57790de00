// The functions named yes_* hold a loop that can end up in a nest. Those named no_* do not.
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

static double no_accessor(const double *a, int n, int i) {
  if (i >= n) {
    fputs("out of range\n", stderr);
    abort();
  }
  return a[i];
}

static double yes_row(const double *a, int n) {
  double sum = 0;
  for (int i = 0; i < n; i++) sum += no_accessor(a, n, i);
  return sum;
}

static double no_forwarder(const double *a, int n) { return yes_row(a, n); }

void yes_rows(const double *a, double *sums, int n) {
  for (int i = 0; i < n; i++) sums[i] = no_forwarder(a + i * n, n);
}

void yes_roots(double *a, int n) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) a[i * n + j] = sqrt(a[i * n + j]);
}

void no_single_loop(double *a, int n) {
  for (int i = 0; i < n; i++) a[i] *= 2;
}

void no_printing(const double *a, int n) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) printf("%f\n", a[i * n + j]);
}

void no_recursion(int *a, int n) {
  for (int i = 0; i < n; i++) no_recursion(a + i, a[i]);
}

int no_search(const int *a, int n) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      if (a[i * n + j] == 0) return i;
  return -1;
}
