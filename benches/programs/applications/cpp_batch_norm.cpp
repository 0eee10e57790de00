// Machine learning: batch normalization in training mode over channels-last activations, in a layer class.
#include "../harness.h"
#include <cmath>

template <class T> struct BatchNorm {
  std::vector<T> gamma, beta, running_mean, running_variance;
  T momentum = 0.1, epsilon = 1e-5;

  NOINLINE void kernel(const std::vector<T> &x, std::vector<T> &y, int batch, int height, int width) {
    const int channels = static_cast<int>(gamma.size()), pixels = height * width;
    auto index = [=](int b, int p, int c) { return (b * pixels + p) * channels + c; };
    for (int c = 0; c < channels; ++c) {
      T mean = 0, variance = 0;
      for (int b = 0; b < batch; ++b)
        for (int p = 0; p < pixels; ++p) mean += x[index(b, p, c)];
      mean /= batch * pixels;
      for (int b = 0; b < batch; ++b)
        for (int p = 0; p < pixels; ++p) {
          const T deviation = x[index(b, p, c)] - mean;
          variance += deviation * deviation;
        }
      variance /= batch * pixels;
      const T scale = gamma[c] / std::sqrt(variance + epsilon);
      for (int b = 0; b < batch; ++b)
        for (int p = 0; p < pixels; ++p) y[index(b, p, c)] = (x[index(b, p, c)] - mean) * scale + beta[c];
      running_mean[c] += momentum * (mean - running_mean[c]);
      running_variance[c] += momentum * (variance - running_variance[c]);
    }
  }
};

int main(int argc, char **argv) {
  int n = problem_size(argc, argv, {{4, 29000}, {14, 230}, {56, 2}});
  int batch = n / 2, channels = 3 * n;
  BatchNorm<float> layer{random_vector<float>(channels, 0.5, 1.5), random_vector<float>(channels, -1, 1),
                         std::vector<float>(channels), std::vector<float>(channels, 1.0f)};
  std::vector<float> x = random_vector<float>(size_t(batch) * n * n * channels, -1, 3), y(x.size());
  while (timing()) layer.kernel(x, y, batch, n, n);
  absorb(y);
  absorb(layer.running_mean);
  absorb(layer.running_variance);
  return report();
}
