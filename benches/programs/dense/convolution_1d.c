// The convolution of a signal with a filter, at the n positions where they overlap fully.
#include "../harness.h"

NOINLINE void kernel(int n, int taps, const float *signal, const float *filter, float *out) {
  for (int i = 0; i < n; i++) {
    float sum = 0.0f;
    for (int k = 0; k < taps; k++) sum += filter[k] * signal[i + taps - 1 - k];
    out[i] = sum;
  }
}

int main(int argc, char **argv) {
  int n = problem_size(argc, argv, (Sizes){{16, 1300000}, {20000, 9}, {2000000, 1}});
  int taps = hidden(n < 1000 ? n / 4 + 1 : 255);
  float *signal = random_floats((size_t)n + taps - 1, -1, 1), *filter = random_floats(taps, -1, 1);
  float *out = zeros(n, sizeof *out);
  while (timing()) kernel(n, taps, signal, filter, out);
  absorb_floats(out, n);
  return report_flops(2.0 * n * taps);
}
