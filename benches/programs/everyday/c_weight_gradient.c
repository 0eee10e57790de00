// Machine learning: the gradients of a dense layer behind a ReLU; memset, struct fields and a select.
#include "../harness.h"

typedef struct {
  int inputs, outputs;
  float *weight_gradient, *bias_gradient;
} Layer;

NOINLINE void kernel(Layer *layer, int batch, const float *input, const float *activation, const float *upstream) {
  memset(layer->weight_gradient, 0, sizeof(float) * layer->outputs * layer->inputs);
  memset(layer->bias_gradient, 0, sizeof(float) * layer->outputs);
  for (int b = 0; b < batch; b++)
    for (int o = 0; o < layer->outputs; o++) {
      int unit = b * layer->outputs + o;
      float delta = activation[unit] > 0.0f ? upstream[unit] : 0.0f;
      layer->bias_gradient[o] += delta;
      for (int i = 0; i < layer->inputs; i++)
        layer->weight_gradient[o * layer->inputs + i] += delta * input[b * layer->inputs + i];
    }
}

int main(int argc, char **argv) {
  int n = problem_size(argc, argv, (Sizes){{8, 530000}, {200, 93}, {1500, 2}});
  int batch = n / 2, inputs = n + n / 3;
  size_t weights = (size_t)n * inputs, units = (size_t)batch * n;
  Layer layer = {inputs, n, zeros(weights, sizeof(float)), zeros(n, sizeof(float))};
  float *input = random_floats((size_t)batch * inputs, -1, 1);
  float *activation = random_floats(units, -1, 1), *upstream = random_floats(units, -1, 1);
  while (timing()) kernel(&layer, batch, input, activation, upstream);
  absorb_floats(layer.weight_gradient, weights);
  absorb_floats(layer.bias_gradient, n);
  return report();
}
