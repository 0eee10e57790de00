// Nests whose results change if anything reassociates, fuses or cancels floating-point operations.
#include <stdio.h>

enum { N = 24 };
static double x[N][N];

static double chain(int n, double sum) { return n == 0 ? sum : 0.1 + chain(n - 1, sum * 1.01); }

int main(void) {
  for (int i = 0; i < N; i++)
    for (int j = 0; j < N; j++) x[i][j] = (j % 3 ? 1e16 : -0.3) / (i + j + 1);
  double sum = 0, zero = -0.0, fused = 0;
  float stepped = 0;
  for (int i = 0; i < N; i++)
    for (int j = 0; j < N; j++) {
      double a = x[i][j], b = x[j][i];
      sum = ((sum + 0.1) + a) - a + (b * 0.3) * 7.0 + a / 3.0 - (a + b) * -2.0;
      zero = zero + a * -0.0;
      fused = fused * 0.1 + (a * b - b * a) + chain(j, a);
    }
  for (float u = 0; u < 2; u += 0.1f)
    for (float v = 0; v < 30; v += 1.0f) stepped += u * v + 0.1f * 3.0f;
  printf("%a %a %a %a\n", sum, zero, fused, stepped);
}
