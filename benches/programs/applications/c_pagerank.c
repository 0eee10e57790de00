// Network analysis: PageRank by power iteration on a dense adjacency matrix of bytes.
#include "../harness.h"

NOINLINE void kernel(size_t n, int iterations, double damping, const unsigned char *links, int *degree, double *rank,
                     double *next) {
  for (size_t i = 0; i < n; i++) {
    degree[i] = 0;
    for (size_t j = 0; j < n; j++) degree[i] += links[i * n + j];
    rank[i] = 1.0 / n;
  }
  for (int it = 0; it < iterations; it++) {
    for (size_t to = 0; to < n; to++) {
      double inflow = 0.0;
      for (size_t from = 0; from < n; from++)
        if (links[from * n + to]) inflow += rank[from] / degree[from];
      next[to] = (1.0 - damping) / n + damping * inflow;
    }
    memcpy(rank, next, n * sizeof *rank);
  }
}

int main(int argc, char **argv) {
  int n = problem_size(argc, argv, (Sizes){{10, 38000}, {200, 17}, {2100, 1}});
  unsigned char *links = random_bytes((size_t)n * n, 2);
  int *degree = zeros(n, sizeof *degree);
  double *rank = zeros(n, sizeof *rank), *next = zeros(n, sizeof *next);
  while (timing()) kernel(n, hidden(15), 0.85, links, degree, rank, next);
  absorb_doubles(rank, n);
  return report();
}
