// Machine learning: the forward pass of an LSTM layer over a batch of sequences, with a matrix-vector helper.
#include "../harness.h"

static float sigmoid(float x) { return 1.0f / (1.0f + expf(-x)); }

static void add_product(float *out, const float *w, const float *x, int rows, int cols) {
  for (int i = 0; i < rows; i++)
    for (int j = 0; j < cols; j++) out[i] += w[i * cols + j] * x[j];
}

NOINLINE void kernel(int steps, int batch, int inputs, int units, const float *wx, const float *wh, const float *bias,
                     const float *x, float *gates, float *c, float *h) {
  memset(c, 0, batch * units * sizeof *c);
  memset(h, 0, batch * units * sizeof *h);
  for (int t = 0; t < steps; t++) {
    for (int b = 0; b < batch; b++) {
      float *z = gates + b * 4 * units;
      memcpy(z, bias, 4 * units * sizeof *z);
      add_product(z, wx, x + (t * batch + b) * inputs, 4 * units, inputs);
      add_product(z, wh, h + b * units, 4 * units, units);
    }
    for (int b = 0; b < batch; b++)
      for (int u = 0; u < units; u++) {
        const float *z = gates + b * 4 * units + u;
        float input = sigmoid(z[0]), forget = sigmoid(z[units]), output = sigmoid(z[3 * units]);
        c[b * units + u] = forget * c[b * units + u] + input * tanhf(z[2 * units]);
        h[b * units + u] = output * tanhf(c[b * units + u]);
      }
  }
}

int main(int argc, char **argv) {
  int n = problem_size(argc, argv, (Sizes){{8, 2100}, {64, 10}, {296, 1}});
  int steps = hidden(12), batch = n / 8 + 1, inputs = 3 * n / 4;
  double scale = 1 / sqrt(n);
  float *wx = random_floats(4 * n * inputs, -scale, scale), *wh = random_floats(4 * n * n, -scale, scale);
  float *bias = random_floats(4 * n, -0.5, 0.5), *x = random_floats(steps * batch * inputs, -1, 1);
  float *gates = zeros(batch * 4 * n, sizeof *gates), *c = zeros(batch * n, sizeof *c);
  float *h = zeros(batch * n, sizeof *h);
  while (timing()) kernel(steps, batch, inputs, n, wx, wh, bias, x, gates, c, h);
  absorb_floats(c, batch * n);
  absorb_floats(h, batch * n);
  return report();
}
