// Gives every pass of the canonicalization pipeline something to change.
int tail(int n, int sum) { return n == 0 ? sum : tail(n - 1, sum + n); }

static int helper(const int *a, int i) { return a[i] * 3 + a[i + 1]; }

void nest(int n, int m, int *a, const int *b) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < m; j++) a[(j + 1) + (i * m + 2)] += helper(b, j);
}

int branches(int c, const int *a, int *left, int *right, int i) {
  int x;
  if (c) {
    x = a[i] / c;
    *left = x;
    x += a[i];
  } else {
    x = a[i];
    *right = x;
  }
  return x;
}
