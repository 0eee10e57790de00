// The Euclidean distance between every point of one set and every point of another.
#include "../harness.h"

NOINLINE void kernel(int n, int m, int dim, double x[n][dim], double y[m][dim], double distance[n][m]) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < m; j++) {
      double squares = 0.0;
      for (int k = 0; k < dim; k++) {
        double difference = x[i][k] - y[j][k];
        squares += difference * difference;
      }
      distance[i][j] = sqrt(squares);
    }
}

int main(int argc, char **argv) {
  int n = problem_size(argc, argv, (Sizes){{8, 240000}, {200, 94}, {1700, 1}});
  int dim = n / 8 + 3;
  size_t cells = (size_t)n * n;
  void *x = random_doubles((size_t)n * dim, -1, 1), *y = random_doubles((size_t)n * dim, -1, 1);
  void *distance = zeros(cells, sizeof(double));
  while (timing()) kernel(n, n, dim, x, y, distance);
  absorb_doubles(distance, cells);
  return report();
}
