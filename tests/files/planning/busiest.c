/* A short second product does not keep a long first one from the fast branch. */
//@ fast: layers
#include <stdio.h>

__attribute__((noinline)) void layers(int n, int inputs, int hidden, int outputs, const float *x, const float *first,
                                      const float *second, float *h, float *y) {
  for (int i = 0; i < n; i++) {
    for (int j = 0; j < hidden; j++) {
      float sum = 0;
      for (int k = 0; k < inputs; k++) sum += x[i * inputs + k] * first[j * inputs + k];
      h[j] = sum * sum;
    }
    for (int m = 0; m < outputs; m++) {
      float sum = 0;
      for (int j = 0; j < hidden; j++) sum += second[m * hidden + j] * h[j];
      y[i * outputs + m] = sum;
    }
  }
}

int main(void) {
  enum { N = 120 };
  static const volatile int size = N, few = 2;
  static float x[N * N], w[N * N], h[N], y[N * 2];
  for (int i = 0; i < N * N; i++) x[i] = i % 7 * 0.1f, w[i] = i % 11 * 0.3f;
  layers(size, size, size, few, x, w, w, h, y);
  for (int i = 0; i < N * 2; i++) printf("%a\n", y[i]);
}
