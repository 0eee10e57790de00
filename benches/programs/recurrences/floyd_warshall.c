// The shortest distances between all pairs of vertices of a weighted graph.
#include "../harness.h"

NOINLINE void kernel(int n, float distance[n][n]) {
  for (int via = 0; via < n; via++)
    for (int from = 0; from < n; from++)
      for (int to = 0; to < n; to++) {
        float detour = distance[from][via] + distance[via][to];
        if (detour < distance[from][to]) distance[from][to] = detour;
      }
}

int main(int argc, char **argv) {
  int n = problem_size(argc, argv, (Sizes){{12, 48000}, {200, 6}, {1100, 1}});
  size_t cells = (size_t)n * n;
  float *distance = random_floats(cells, 1, 1000);
  for (size_t i = 0; i < cells; i += n + 1) distance[i] = 0.0f;
  restore_between_calls(distance, cells * sizeof *distance);
  while (timing()) kernel(n, (void *)distance);
  absorb_floats(distance, cells);
  return report();
}
