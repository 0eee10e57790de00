// A second-order recursive filter along each row of an image, forwards and then backwards.
#include "../harness.h"

NOINLINE void kernel(int rows, int cols, float gain, float a1, float a2, const float *in, float *out) {
  for (int i = 0; i < rows; i++) {
    float y1 = 0.0f, y2 = 0.0f;
    for (int j = 0; j < cols; j++) {
      float y = gain * in[i * cols + j] + a1 * y1 + a2 * y2;
      out[i * cols + j] = y;
      y2 = y1;
      y1 = y;
    }
    y1 = y2 = 0.0f;
    for (int j = cols - 1; j >= 0; j--) {
      float y = gain * out[i * cols + j] + a1 * y1 + a2 * y2;
      out[i * cols + j] = y;
      y2 = y1;
      y1 = y;
    }
  }
}

int main(int argc, char **argv) {
  int n = problem_size(argc, argv, (Sizes){{12, 78000}, {280, 66}, {3000, 3}});
  int cols = n + n / 3;
  size_t cells = (size_t)n * cols;
  float *in = random_floats(cells, 1, 2), *out = zeros(cells, sizeof *out);
  float pole = uniform(0.6, 0.8);
  while (timing()) kernel(n, cols, (1 - pole) * (1 - pole), 2 * pole, -pole * pole, in, out);
  absorb_floats(out, cells);
  return report();
}
