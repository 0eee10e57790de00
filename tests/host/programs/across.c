// A nest that can only be lifted once accessor.c is inlined.
double *cell(const double *matrix, int n, int row, int column);

void kernel(int n, const double *a, const double *b, double *c) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      for (int k = 0; k < n; k++)
        *cell(c, n, i, j) += *cell(a, n, i, k) * *cell(b, n, k, j);
}
