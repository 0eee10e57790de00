double *cell(const double *matrix, int n, int row, int column) {
  return (double *)&matrix[row * n + column];
}
