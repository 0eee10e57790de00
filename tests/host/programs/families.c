// A product, a triangular update, a factorization, a stencil and a matrix-vector product, at a
// size that fills no tile evenly. Prints a hash after each.
#include <stdint.h>
#include <stdio.h>
#include <string.h>

#define KERNEL __attribute__((noinline))
static double a[N * N], b[N * N], c[N * N];

KERNEL void product(long n, double a[][n], double b[][n], double c[][n]) {
  for (long i = 0; i < n; i++)
    for (long j = 0; j < n; j++)
      for (long k = 0; k < n; k++) c[i][j] += a[i][k] * b[k][j];
}

KERNEL void update(long n, double a[][n], double b[][n], double c[][n]) {
  for (long i = 0; i < n; i++)
    for (long j = 0; j <= i; j++)
      for (long k = 0; k < n; k++) c[i][j] += a[i][k] * b[j][k];
}

KERNEL void factor(long n, double a[][n], double b[][n], double c[][n]) {
  for (long k = 0; k < n; k++)
    for (long i = k + 1; i < n; i++) {
      c[i][k] /= c[k][k];
      for (long j = k + 1; j < n; j++) c[i][j] -= c[i][k] * c[k][j];
    }
}

KERNEL void smooth(long n, double a[][n], double b[][n], double c[][n]) {
  for (long t = 0; t < n / 8; t++) {
    for (long i = 1; i < n - 1; i++)
      for (long j = 1; j < n - 1; j++) b[i][j] = 0.25 * (c[i - 1][j] + c[i + 1][j] + c[i][j - 1] + c[i][j + 1]);
    for (long i = 1; i < n - 1; i++)
      for (long j = 1; j < n - 1; j++) c[i][j] = 0.25 * (b[i - 1][j] + b[i + 1][j] + b[i][j - 1] + b[i][j + 1]);
  }
}

KERNEL void apply(long n, double a[][n], double b[][n], double c[][n]) {
  for (long i = 0; i < n; i++)
    for (long j = 0; j < n; j++) c[0][i] += a[i][j] * b[0][j];
}

int main(void) {
  for (long x = 0; x < N * N; x++) a[x] = 1.0 / (x + 1), b[x] = 0.1 * (x % 13), c[x] = x % (N + 1) ? 0.3 : N;
  __typeof__(product) *volatile kernels[] = {product, update, factor, smooth, apply};
  for (int which = 0; which < 5; which++) {
    kernels[which](N, (void *)a, (void *)b, (void *)c);
    uint64_t hash = 0, bits;
    for (long x = 0; x < N * N; x++) {
      memcpy(&bits, &c[x], sizeof bits);
      hash = hash * 1000003 + bits;
    }
    printf("%llx\n", (unsigned long long)hash);
  }
}
