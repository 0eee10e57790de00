// Prints the floating-point flags after a kernel in which a single row overflows, for each of a few
// rows, and after one that raises nothing.
#include <fenv.h>
#include <stdio.h>

enum { N = 600 };
static double a[N][N], b[N][N];

__attribute__((noinline)) void kernel(int n, double (*in)[N], double (*out)[N]) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) out[i][j] = in[i][j] * in[i][j];
}

static void run(int row, double value, int earlier) {
  a[row][5] = value;
  feclearexcept(FE_ALL_EXCEPT);
  volatile double zero = 0;
  if (earlier) zero = 1 / zero;
  kernel(N, a, b);
  a[row][5] = 0;
  printf("%d%d%d ", !!fetestexcept(FE_OVERFLOW), !!fetestexcept(FE_UNDERFLOW),
         !!fetestexcept(FE_DIVBYZERO));
}

int main(void) {
  run(0, 1e300, 0), run(N / 2, 1e-300, 0), run(N - 1, 1e300, 1), run(0, 2, 0);
}
