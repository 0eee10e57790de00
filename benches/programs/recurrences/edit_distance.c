// The Levenshtein table of two strings.
#include "../harness.h"

static int min(int a, int b) { return a < b ? a : b; }

NOINLINE void kernel(int n, int m, const char *s, const char *t, int d[n + 1][m + 1]) {
  for (int i = 0; i <= n; i++) d[i][0] = i;
  for (int j = 0; j <= m; j++) d[0][j] = j;
  for (int i = 1; i <= n; i++)
    for (int j = 1; j <= m; j++) {
      int substitute = d[i - 1][j - 1] + (s[i - 1] != t[j - 1]);
      d[i][j] = min(substitute, min(d[i - 1][j], d[i][j - 1]) + 1);
    }
}

int main(int argc, char **argv) {
  int n = problem_size(argc, argv, (Sizes){{12, 310000}, {400, 100}, {5000, 4}});
  int m = n + n / 5;
  size_t cells = (size_t)(n + 1) * (m + 1);
  void *s = random_bytes(n, 26), *t = random_bytes(m, 26), *d = zeros(cells, sizeof(int));
  while (timing()) kernel(n, m, s, t, d);
  absorb_ints(d, cells);
  return report();
}
