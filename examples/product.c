// A textbook matrix product. Prints the kernel's time and a hash of every bit of the result.
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

__attribute__((noinline)) void kernel(int n, double *c, const double *a, const double *b) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) {
      double sum = 0;
      for (int k = 0; k < n; k++) sum += a[i * n + k] * b[k * n + j];
      c[i * n + j] = sum;
    }
}

int main(int argc, char **argv) {
  int n = argc > 1 ? atoi(argv[1]) : 1000;
  if (n < 1 || n > 20000) return fprintf(stderr, "usage: %s [size from 1 to 20000]\n", argv[0]), 2;
  size_t cells = (size_t)n * n;
  double *a = malloc(3 * cells * sizeof *a);
  if (!a) return perror("malloc"), 1;
  double *b = a + cells, *c = b + cells;
  for (size_t x = 0; x < 3 * cells; x++) a[x] = 1.0 / (1 + x % 97);

  struct timespec start, end;
  timespec_get(&start, TIME_UTC);
  kernel(n, c, a, b);
  timespec_get(&end, TIME_UTC);

  uint64_t hash = 0;
  for (size_t x = 0; x < cells; x++) {
    uint64_t bits;
    memcpy(&bits, &c[x], sizeof bits);
    hash = (hash ^ hash >> 32 ^ bits) * 0x9e3779b97f4a7c15u;
  }
  printf("seconds %.6f\n", end.tv_sec - start.tv_sec + 1e-9 * (end.tv_nsec - start.tv_nsec));
  printf("flops %.0f\nhash %016llx\n", 2.0 * n * cells, (unsigned long long)hash);
  free(a);
}
