// Nests of each kind that option `compare` treats in its own way.
#include <errno.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#define KERNEL __attribute__((noinline))

KERNEL void product(long n, double *c, const double *a) {
  for (long i = 0; i < n; i++)
    for (long j = 0; j < n; j++)
      for (long k = 0; k < n; k++) c[i * n + j] += a[i * n + k] * a[k * n + j];
}

KERNEL void rows(long n, double **c, const double *a) {
  for (long j = 0; j < n; j++)
    for (long i = 0; i < n; i++) c[i][j] += a[i * n + j];
}

KERNEL void scratch(long n, double *c, const double *a) {
  for (long i = 0; i < n; i++) {
    double *row = calloc(n, sizeof(double));
    for (long j = 0; j < n; j++)
      for (long k = 0; k < n; k++) row[j] += c[i * n + k] * a[k * n + j];
    for (long j = 0; j < n; j++) c[i * n + j] = row[j];
    free(row);
  }
}

KERNEL long total(long n, const unsigned char *bytes) {
  long sum = 0;
  for (long i = 0; i < n; i++)
    for (long j = 0; j < n; j++) sum += bytes[i * n + j];
  return sum;
}

// Makes NaNs, and sets errno.
KERNEL void roots(long n, double *c, const double *a) {
  for (long j = 0; j < n; j++)
    for (long i = 0; i < n; i++) c[i * n + j] = sqrt(a[i * n + j] - 0.5);
}

KERNEL void masked(long n, double *c, const double *a) {
  for (long j = 0; j < n; j++)
    for (long i = 0; i < n; i++)
      if (a[i * n + j] > 2) c[i * n + j] = a[i * n + j];
}

KERNEL void lower(long n, double *c, const double *a) {
  for (long j = 0; j < n; j++)
    for (long i = 0; i < n; i++)
      if (a[i * n + j] < c[i * n + j]) c[i * n + j] = a[i * n + j];
}

int main(int count, char **words) {
  long n = 63 + count;
  double *a = malloc(8 * n * n), *c = calloc(8, n * n), *table[64];
  for (long i = 0; i < n * n; i++) a[i] = i % 19 / 17.0;
  for (long i = 0; i < n; i++) table[i] = c + (n - 1 - i) * n;
  product(n, c, a);
  product(2, c, c);
  rows(n, table, a);
  scratch(n, c, a);
  printf("%a %a %ld\n", c[1], c[n * n - 1], total(n, (unsigned char *)a));
  errno = 0;
  roots(n, c, a);
  printf("%d %a\n", errno, c[18]);

  // Only the first of these pages is written. The others cannot be read, and then not written.
  double *pages = mmap(0, 8 * n * n, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  mprotect(pages, 4096, PROT_READ | PROT_WRITE);
  a[3] = a[n + 5] = 7;
  masked(n, pages, a);
  mprotect(pages + 512, 8 * n * n - 4096, PROT_READ);
  a[3] = 4;
  lower(n, pages, a);
  printf("%a %a %a\n", pages[3], pages[4], pages[n + 5]);
}
