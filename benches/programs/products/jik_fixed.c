// C += A B on the leading n x n part of global arrays of fixed size.
#include "../harness.h"

#define MAX 1100

double a[MAX][MAX], b[MAX][MAX], c[MAX][MAX];

NOINLINE void kernel(int n) {
  for (int j = 0; j < n; j++)
    for (int i = 0; i < n; i++)
      for (int k = 0; k < n; k++) c[i][j] += a[i][k] * b[k][j];
}

int main(int argc, char **argv) {
  int n = problem_size(argc, argv, (Sizes){{8, 260000}, {120, 41}, {1003, 1}});
  require(n <= MAX, "the arrays have a fixed size of 1100");
  memcpy(a, random_doubles(MAX * MAX, -1, 1), sizeof a);
  memcpy(b, random_doubles(MAX * MAX, -1, 1), sizeof b);
  memcpy(c, random_doubles(MAX * MAX, -1, 1), sizeof c);
  while (timing()) kernel(n);
  absorb_doubles(c, MAX * MAX);
  return report_flops(2.0 * n * n * n);
}
