// Bioinformatics: Nussinov's table of the most base pairs in each stretch of an RNA strand, filled by span.
#include "../harness.h"

#define MAX(a, b) ((a) > (b) ? (a) : (b))
#define MIN_HAIRPIN 3

enum { A, C, G, U };

static int can_pair(char x, char y) { return x + y == A + U || x + y == G + U; }

NOINLINE void kernel(int n, const char *strand, int **pairs) {
  for (int span = MIN_HAIRPIN + 1; span < n; span++)
    for (int i = 0; i + span < n; i++) {
      int j = i + span;
      int best = pairs[i + 1][j - 1] + can_pair(strand[i], strand[j]);
      for (int k = i; k < j; k++) best = MAX(best, pairs[i][k] + pairs[k + 1][j]);
      pairs[i][j] = best;
    }
}

int main(int argc, char **argv) {
  int n = problem_size(argc, argv, (Sizes){{14, 130000}, {150, 160}, {1500, 1}});
  char *strand = random_bytes(n, 4);
  int **pairs = zeros(n, sizeof *pairs);
  for (int i = 0; i < n; i++) pairs[i] = zeros(n, sizeof **pairs);
  while (timing()) kernel(n, strand, pairs);
  for (int i = 0; i < n; i++) absorb_ints(pairs[i], n);
  return report();
}
