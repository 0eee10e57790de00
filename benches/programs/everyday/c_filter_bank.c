// Audio: a bank of FIR filters over 16-bit samples, written with walking pointers.
#include "../harness.h"

NOINLINE void kernel(const int16_t *samples, int frames, const float *bank, int filters, int taps, float *out) {
  for (int f = 0; f < filters; f++) {
    const float *first = bank + f * taps, *last = first + taps;
    for (const int16_t *window = samples; window != samples + frames; window++) {
      const int16_t *sample = window;
      float acc = 0.0f;
      for (const float *tap = first; tap != last; tap++) acc += *tap * *sample++;
      *out++ = acc / 32768.0f;
    }
  }
}

int main(int argc, char **argv) {
  int n = problem_size(argc, argv, (Sizes){{16, 340000}, {3000, 7}, {200000, 1}});
  int filters = hidden(n < 100 ? 3 : 24), taps = hidden(n < 100 ? 5 : 127);
  int16_t *samples = random_bytes((size_t)2 * (n + taps), 256);
  float *bank = random_floats(filters * taps, -0.1, 0.1), *out = zeros((size_t)filters * n, sizeof *out);
  while (timing()) kernel(samples, n, bank, filters, taps, out);
  absorb_floats(out, (size_t)filters * n);
  return report();
}
