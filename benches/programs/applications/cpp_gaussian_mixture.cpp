// Statistics: the log-density of each point under each component of a Gaussian mixture with full covariances.
#include "../harness.h"

struct Component {
  double log_scale;
  std::vector<double> mean, precision;

  double log_density(const double *x) const {
    const std::size_t dim = mean.size();
    double distance = 0.0;
    for (std::size_t i = 0; i < dim; ++i) {
      double row = 0.0;
      for (std::size_t j = 0; j < dim; ++j) row += precision[i * dim + j] * (x[j] - mean[j]);
      distance += (x[i] - mean[i]) * row;
    }
    return log_scale - 0.5 * distance;
  }
};

NOINLINE void kernel(const std::vector<Component> &mixture, const std::vector<double> &points, std::size_t dim,
                     std::vector<double> &scores) {
  const std::size_t count = points.size() / dim;
  for (std::size_t p = 0; p < count; ++p)
    for (std::size_t k = 0; k < mixture.size(); ++k)
      scores[p * mixture.size() + k] = mixture[k].log_density(&points[p * dim]);
}

int main(int argc, char **argv) {
  int n = problem_size(argc, argv, {{4, 50000}, {20, 43}, {72, 1}});
  int count = 2 * n * n;
  std::vector<Component> mixture(n / 8 + 2);
  for (Component &component : mixture) {
    component = {uniform(-9, -1), random_vector<double>(n, -1, 1), random_vector<double>(n * n, -1, 1)};
    for (int i = 0; i < n; ++i) component.precision[i * n + i] += n + 1;
  }
  std::vector<double> points = random_vector<double>(count * n, -2, 2), scores(count * mixture.size());
  while (timing()) kernel(mixture, points, n, scores);
  absorb(scores);
  return report();
}
