// B = A' for a rectangular matrix in single precision.
#include "../harness.h"

NOINLINE void kernel(int rows, int cols, const float *a, float *b) {
  for (int i = 0; i < rows; i++)
    for (int j = 0; j < cols; j++) b[j * rows + i] = a[i * cols + j];
}

int main(int argc, char **argv) {
  int n = problem_size(argc, argv, (Sizes){{12, 950000}, {300, 1300}, {3500, 11}});
  int cols = n + n / 4;
  size_t cells = (size_t)n * cols;
  float *a = random_floats(cells, -1, 1), *b = zeros(cells, sizeof *b);
  while (timing()) kernel(n, cols, a, b);
  absorb_floats(b, cells);
  return report();
}
