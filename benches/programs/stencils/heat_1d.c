// Heat flow along a rod: a three-point stencil, two steps at a time between two arrays.
#include "../harness.h"

NOINLINE void kernel(int n, int steps, double rate, double *u, double *v) {
  for (int t = 0; t < steps; t += 2) {
    for (int i = 1; i < n - 1; i++) v[i] = u[i] + rate * (u[i - 1] - 2.0 * u[i] + u[i + 1]);
    for (int i = 1; i < n - 1; i++) u[i] = v[i] + rate * (v[i - 1] - 2.0 * v[i] + v[i + 1]);
  }
}

int main(int argc, char **argv) {
  int n = problem_size(argc, argv, (Sizes){{16, 50000}, {700000, 3}, {12000000, 1}});
  double *u = random_doubles(n, 1, 2), *v = random_doubles(n, 1, 2);
  double rate = uniform(0.2, 0.3);
  int steps = hidden(100);
  while (timing()) kernel(n, steps, rate, u, v);
  absorb_doubles(u, n);
  absorb_doubles(v, n);
  return report();
}
