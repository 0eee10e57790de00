// An interval dynamic program: the cheapest way to bracket a product of n matrices.
#include "../harness.h"

NOINLINE void kernel(int n, const int dim[n + 1], int cost[n][n]) {
  for (int i = 0; i < n; i++) cost[i][i] = 0;
  for (int length = 2; length <= n; length++)
    for (int i = 0; i + length <= n; i++) {
      int j = i + length - 1, best = INT32_MAX;
      for (int k = i; k < j; k++) {
        int total = cost[i][k] + cost[k + 1][j] + dim[i] * dim[k + 1] * dim[j + 1];
        if (total < best) best = total;
      }
      cost[i][j] = best;
    }
}

int main(int argc, char **argv) {
  int n = problem_size(argc, argv, (Sizes){{12, 140000}, {250, 24}, {1500, 1}});
  size_t cells = (size_t)n * n;
  int *dim = zeros(n + 1, sizeof *dim);
  for (int i = 0; i <= n; i++) dim[i] = 2 + random_below(30);
  void *cost = zeros(cells, sizeof(int));
  while (timing()) kernel(n, dim, cost);
  absorb_ints(cost, cells);
  return report();
}
