// Nests to give schedules to. The sizes leave every tile an edge.
#include <stdio.h>
#define NOINLINE __attribute__((noinline))

NOINLINE void product(long n, const double *a, const double *b, double *c) {
  for (long i = 0; i < n; i++)
    for (long j = 0; j < n; j++) {
      double sum = 0;
      for (long k = 0; k < n; k++) sum += a[i * n + k] * b[k * n + j];
      c[i * n + j] = sum;
    }
}

NOINLINE void sweep(long n, double (*a)[80]) {
  for (long i = 1; i < n; i++)
    for (long j = 1; j < n; j++) a[i][j] = 0.3 * a[i - 1][j + 1] + 0.6 * a[i][j - 1];
}

NOINLINE void heat(long n, double *a, double *b) {
  for (long t = 0; t < n; t++) {
    for (long i = 1; i < n; i++) b[i] = 0.4 * (a[i - 1] + a[i + 1]);
    for (long i = 1; i < n; i++) a[i] = 0.6 * (b[i - 1] + b[i + 1]);
  }
}

NOINLINE void stages(double (*restrict a)[80], double (*restrict b)[80], double (*restrict c)[80]) {
  for (long i = 0; i < 70; i++)
    for (long j = 0; j < 75; j++) b[i][j] = a[i][j] * 1.5 + b[i][j];
  for (long i = 0; i < 70; i++)
    for (long j = 0; j < 75; j++) c[i][j] = b[i][j] * c[i][j] + a[i + 1][j];
}

static double data[3][80][80];

static void show(void) {
  unsigned long hash = 0;
  for (unsigned long n = 0; n < sizeof data; n++) hash = hash * 31 + ((unsigned char *)data)[n];
  printf("%lx\n", hash);
}

int main(void) {
  double *volatile a = *data[0], *volatile b = *data[1], *volatile c = *data[2];
  for (int n = 0; n < 3 * 80 * 80; n++) ((double *)data)[n] = (n * 37 % 101) / 7.0;
  static const volatile long sizes[] = {2, 5, 33, 77};
  product(sizes[0], a, b, c), show();
  product(sizes[2], a, b, c), show();
  product(sizes[3], a, b, c), show();
  sweep(sizes[1], data[0]), sweep(sizes[3], data[0]), show();
  heat(sizes[1], a, b), heat(sizes[3], a, b), show();
  stages(data[0], data[1], data[2]), show();
}
