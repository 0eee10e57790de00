// A matrix product to try schedules on. The argument is the size.
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

__attribute__((noinline)) void kernel(long n, const double *a, const double *b, double *c) {
  for (long i = 0; i < n; i++)
    for (long j = 0; j < n; j++)
      for (long k = 0; k < n; k++) c[i * n + j] += a[i * n + k] * b[k * n + j];
}

int main(int argc, char **argv) {
  long n = argc > 1 ? atol(argv[1]) : 700;
  double *a = calloc(n * n, sizeof *a), *b = calloc(n * n, sizeof *b), *c = calloc(n * n, sizeof *c);
  for (long i = 0; i < n * n; i++) a[i] = i % 13 / 7.0, b[i] = i % 11 / 3.0, c[i] = 1;

  struct timespec start, end;
  clock_gettime(CLOCK_MONOTONIC, &start);
  kernel(n, a, b, c);
  clock_gettime(CLOCK_MONOTONIC, &end);
  printf("seconds %f\n", end.tv_sec - start.tv_sec + (end.tv_nsec - start.tv_nsec) / 1e9);

  unsigned long hash = 0;
  for (unsigned long i = 0; i < n * n * sizeof *c; i++) hash = hash * 31 + ((unsigned char *)c)[i];
  printf("hash %016lx\n", hash);
}
