// Video coding: the fixed-point cosine transform of every 16 x 16 block of a prediction residual.
#include "../harness.h"

#define B 16

NOINLINE void kernel(int width, int height, int stride, const uint8_t *source, const uint8_t *prediction,
                     const int16_t basis[B][B], int16_t *coefficients) {
  for (int by = 0; by < height; by += B)
    for (int bx = 0; bx < width; bx += B) {
      int16_t rows[B][B];
      for (int y = 0; y < B; y++)
        for (int u = 0; u < B; u++) {
          int sum = 0;
          for (int x = 0; x < B; x++) {
            int at = (by + y) * stride + bx + x;
            sum += basis[u][x] * (source[at] - prediction[at]);
          }
          rows[y][u] = (int16_t)((sum + 4) >> 3);
        }
      for (int v = 0; v < B; v++)
        for (int u = 0; u < B; u++) {
          int sum = 0;
          for (int y = 0; y < B; y++) sum += basis[v][y] * rows[y][u];
          coefficients[(by + v) * width + bx + u] = (int16_t)((sum + 512) >> 10);
        }
    }
}

int main(int argc, char **argv) {
  int n = problem_size(argc, argv, (Sizes){{16, 53000}, {288, 160}, {2160, 20}});
  int height = (n + B - 1) / B * B, width = 2 * height, stride = width + hidden(32);
  size_t pixels = (size_t)width * height;
  uint8_t *source = random_bytes((size_t)stride * height, 256);
  uint8_t *prediction = random_bytes((size_t)stride * height, 256);
  int16_t basis[B][B], *coefficients = zeros(pixels, sizeof *coefficients);
  for (int i = 0; i < B * B; i++)
    basis[i / B][i % B] = i < B ? 64 : lround(64 * M_SQRT2 * cos(M_PI * (i / B) * (i % B + 0.5) / B));
  while (timing()) kernel(width, height, stride, source, prediction, basis, coefficients);
  absorb_bytes(coefficients, pixels * sizeof *coefficients);
  return report();
}
