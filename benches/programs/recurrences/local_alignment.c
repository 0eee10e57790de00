// Smith-Waterman scores of two DNA sequences with a linear gap penalty, and the best of them.
#include "../harness.h"

NOINLINE int kernel(int n, int m, const char *a, const char *b, int match, int mismatch, int gap, int *score) {
  int width = m + 1, best = 0;
  for (int i = 1; i <= n; i++)
    for (int j = 1; j <= m; j++) {
      int s = score[(i - 1) * width + j - 1] + (a[i - 1] == b[j - 1] ? match : mismatch);
      int up = score[(i - 1) * width + j] - gap, left = score[i * width + j - 1] - gap;
      if (up > s) s = up;
      if (left > s) s = left;
      if (s < 0) s = 0;
      score[i * width + j] = s;
      if (s > best) best = s;
    }
  return best;
}

int main(int argc, char **argv) {
  int n = problem_size(argc, argv, (Sizes){{12, 270000}, {400, 120}, {5000, 3}});
  int m = n - n / 5, match = hidden(3), mismatch = hidden(-2), gap = hidden(2), best = 0;
  size_t cells = (size_t)(n + 1) * (m + 1);
  char *a = random_bytes(n, 4), *b = random_bytes(m, 4);
  int *score = zeros(cells, sizeof *score);
  while (timing()) best = kernel(n, m, a, b, match, mismatch, gap, score);
  absorb_ints(score, cells);
  absorb_word(best);
  return report();
}
