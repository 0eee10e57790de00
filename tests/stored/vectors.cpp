#include <cstdio>
#include <vector>
using Row = std::vector<double>;
using Matrix = std::vector<Row>;
#define KERNEL extern "C" __attribute__((noinline)) void

KERNEL nested(Matrix &c, const Matrix &a, const Matrix &b) {
  size_t n = a.size();
  for (size_t i = 0; i < n; i++)
    for (size_t j = 0; j < n; j++)
      for (size_t k = 0; k < n; k++) c[i][j] += a[i][k] * b[k][j];
}

struct Grid {
  int rows, columns;
  Row cells;
  double &at(int i, int j) { return cells[i * columns + j]; }
};

KERNEL members(Grid &to, Grid &from) {
  for (int j = 1; j < to.columns - 1; j++)
    for (int i = 0; i < to.rows; i++) to.at(i, j) = from.at(i, j - 1) + from.at(i, j + 1) / 3;
}

int main(int count, char **) {
  int n = 89 + count;
  Grid from{n, n, Row(n * n)}, to = from;
  for (int i = 0; i < n * n; i++) from.cells[i] = i % 19 / 17.0;
  members(to, from);
  Matrix a, c(n, Row(n));
  for (int i = 0; i < n; i++) a.emplace_back(&to.at(i, 0), &to.at(i, 0) + n);
  nested(c, a, a);
  for (Row &row : c) std::printf("%a %a\n", row[1], row[n - 2]);
}
