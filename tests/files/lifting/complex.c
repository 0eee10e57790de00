/* A complex product calls the runtime where infinities make both of its parts NaN. */
//@ march: native x86-64
//@ fast: single twice
#include <complex.h>
#include <math.h>
#include <stdio.h>

enum { N = 53 };

#define PAIR(re, im) __builtin_complex((double)(re), (double)(im))
#define PRODUCT(name, T)                                                                     \
  __attribute__((noinline)) void name(int n, T complex (*a)[N], T complex (*b)[N], T complex (*c)[N]) { \
    for (int i = 0; i < n; i++)                                                              \
      for (int j = 0; j < n; j++)                                                            \
        for (int k = 0; k < n; k++) c[i][j] += a[i][k] * b[k][j];                            \
  }                                                                                          \
  static void run_##name(int n) {                                                            \
    static T complex a[N][N], b[N][N], c[N][N];                                              \
    for (volatile int x = 0; x < N * N; x++) {                                               \
      a[x / N][x % N] = PAIR(x % 7 + 0.1, x % 5 + 0.3);                                      \
      b[x / N][x % N] = PAIR(x % 3 + 0.7, x % 11 - 0.9);                                     \
    }                                                                                        \
    b[4][21] = PAIR(INFINITY, NAN);                                                          \
    name(n, a, b, c);                                                                        \
    for (int x = 0; x < N * N; x++) printf("%a %a\n", creal(c[x / N][x % N]), cimag(c[x / N][x % N])); \
  }

PRODUCT(single, float)
PRODUCT(twice, double)

int main(void) {
  static const volatile int size = N;
  run_single(size), run_twice(size);
}
