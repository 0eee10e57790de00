// Sample covariance of the columns of a table of observations, centred on the fly.
#include "../harness.h"

NOINLINE void kernel(int samples, int n, double x[samples][n], double mean[n], double cov[n][n]) {
  for (int p = 0; p < n; p++) {
    double sum = 0.0;
    for (int s = 0; s < samples; s++) sum += x[s][p];
    mean[p] = sum / samples;
  }
  for (int p = 0; p < n; p++)
    for (int q = 0; q <= p; q++) {
      double sum = 0.0;
      for (int s = 0; s < samples; s++) sum += (x[s][p] - mean[p]) * (x[s][q] - mean[q]);
      cov[p][q] = cov[q][p] = sum / (samples - 1);
    }
}

int main(int argc, char **argv) {
  int n = problem_size(argc, argv, (Sizes){{8, 160000}, {110, 45}, {900, 1}});
  int samples = n + n / 2;
  size_t cells = (size_t)n * n;
  void *x = random_doubles((size_t)samples * n, 0, 10);
  void *mean = zeros(n, sizeof(double)), *cov = zeros(cells, sizeof(double));
  while (timing()) kernel(samples, n, x, mean, cov);
  absorb_doubles(mean, n);
  absorb_doubles(cov, cells);
  return report();
}
