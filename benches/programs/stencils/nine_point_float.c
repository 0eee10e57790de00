// Repeated 3 x 3 binomial smoothing in single precision, there and back between two arrays.
#include "../harness.h"

static void smooth(int rows, int cols, const float *in, float *out) {
  for (int i = 1; i < rows - 1; i++)
    for (int j = 1; j < cols - 1; j++) {
      const float *p = &in[i * cols + j];
      out[i * cols + j] = 0.25f * p[0] + 0.125f * (p[-cols] + p[-1] + p[1] + p[cols]) +
                          0.0625f * (p[-cols - 1] + p[-cols + 1] + p[cols - 1] + p[cols + 1]);
    }
}

NOINLINE void kernel(int rows, int cols, int rounds, float *image, float *scratch) {
  for (int t = 0; t < rounds; t++) {
    smooth(rows, cols, image, scratch);
    smooth(rows, cols, scratch, image);
  }
}

int main(int argc, char **argv) {
  int n = problem_size(argc, argv, (Sizes){{12, 5600}, {1100, 1}, {4400, 1}});
  int cols = n + n / 4, rounds = hidden(40);
  size_t cells = (size_t)n * cols;
  float *image = random_floats(cells, 1, 2), *scratch = random_floats(cells, 1, 2);
  while (timing()) kernel(n, cols, rounds, image, scratch);
  absorb_floats(image, cells);
  absorb_floats(scratch, cells);
  return report();
}
