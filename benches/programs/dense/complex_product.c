// C = A B for complex matrices held as pairs of real and imaginary parts.
#include "../blas.h"
#include "../harness.h"

typedef struct {
  double re, im;
} Complex;

NOINLINE void kernel(int n, Complex a[n][n], Complex b[n][n], Complex c[n][n]) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) {
      double re = 0.0, im = 0.0;
      for (int k = 0; k < n; k++) {
        re += a[i][k].re * b[k][j].re - a[i][k].im * b[k][j].im;
        im += a[i][k].re * b[k][j].im + a[i][k].im * b[k][j].re;
      }
      c[i][j].re = re;
      c[i][j].im = im;
    }
}

int main(int argc, char **argv) {
  int n = problem_size(argc, argv, (Sizes){{8, 130000}, {90, 90}, {750, 1}});
  size_t parts = (size_t)2 * n * n;
  void *a = random_doubles(parts, -1, 1), *b = random_doubles(parts, -1, 1), *c = zeros(parts, sizeof(double));
#ifdef WITH_OPENBLAS
  while (timing()) zgemm_("N", "N", &n, &n, &n, (double[]){1, 0}, b, &n, a, &n, (double[]){0, 0}, c, &n);
#else
  while (timing()) kernel(n, a, b, c);
#endif
  absorb_doubles(c, parts);
  return report_flops(8.0 * n * n * n);
}
