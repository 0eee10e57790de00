// Everyday C++.
//@ options: force
//@ fast: swapped_vectors copied_back assigned_back checked_access range_for algorithms nested_vectors
//@ fast: matrix_class least_of_three swapped_rows
#include <algorithm>
#include <cstdio>
#include <numeric>
#include <vector>

#define KERNEL extern "C" __attribute__((noinline)) void
using Vector = std::vector<double>;
using Rows = std::vector<Vector>;
using std::size_t;

static inline void sweep(size_t n, size_t m, Vector &to, const Vector &from) {
  for (size_t i = 1; i + 1 < n; i++)
    for (size_t j = 1; j + 1 < m; j++)
      to[i * m + j] = 0.5 * (from[(i - 1) * m + j] + from[i * m + j + 1]);
}

KERNEL swapped_vectors(int steps, size_t n, size_t m, Vector &a, Vector &b) {
  for (int t = 0; t < steps; t++) {
    sweep(n, m, b, a);
    std::swap(a, b);
  }
}

KERNEL copied_back(int steps, size_t n, size_t m, Vector &a, Vector &b) {
  for (int t = 0; t < steps; t++) {
    sweep(n, m, b, a);
    std::copy(b.begin(), b.end(), a.begin());
  }
}

KERNEL assigned_back(int steps, size_t n, size_t m, Vector &a, Vector &b) {
  for (int t = 0; t < steps; t++) {
    sweep(n, m, b, a);
    for (size_t x = 0; x < a.size(); x++) a[x] = b[x];
  }
}

KERNEL checked_access(size_t n, Vector &c, const Vector &a) {
  for (size_t i = 0; i < n; i++)
    for (size_t j = 0; j < n; j++)
      for (size_t k = 0; k < n; k++) c.at(i * n + j) += a.at(i * n + k) * a.at(k * n + j);
}

KERNEL range_for(Rows &rows, const Vector &weights) {
  for (auto &row : rows)
    for (double &x : row)
      for (double w : weights) x = x * 0.5 + w;
}

KERNEL algorithms(size_t n, size_t m, Vector &c, const Vector &a) {
  for (size_t i = 0; i < n; i++) {
    auto row = a.begin() + i * m;
    std::fill(c.begin() + i * n, c.begin() + (i + 1) * n, std::accumulate(row, row + m, 0.0));
    for (size_t j = 0; j < n; j++) c[i * n + j] += std::inner_product(row, row + m, &a[j * m], 0.0);
  }
}

KERNEL nested_vectors(Rows &c, const Rows &a) {
  for (size_t i = 0; i < c.size(); i++)
    for (size_t j = 0; j < c[i].size(); j++)
      for (size_t k = 0; k < a.size(); k++) c[i][j] += a[i][k] * a[k][j];
}

struct Matrix {
  int rows, columns;
  Vector cells;
  double &operator()(int i, int j) { return cells[i * columns + j]; }
};

KERNEL matrix_class(Matrix &c, Matrix &a) {
  for (int i = 0; i < c.rows; i++)
    for (int k = 0; k < a.rows; k++)
      for (int j = 0; j < c.columns; j++) c(i, j) += a(k, i) * a(k, j);
}

KERNEL least_of_three(size_t n, Rows &d, const Vector &a) {
  for (size_t i = 1; i < n; i++)
    for (size_t j = 1; j < n; j++)
      d[i][j] = a[j] + std::min(d[i - 1][j], std::min(d[i][j - 1], d[i - 1][j - 1]));
}

KERNEL swapped_rows(int steps, size_t n, Rows &a, Rows &b) {
  for (int t = 0; t < steps; t++) {
    for (size_t i = 1; i < n - 1; i++)
      for (size_t j = 1; j < n - 1; j++) b[i][j] = 0.5 * (a[i - 1][j] + a[i][j + 1]);
    a.swap(b);
  }
}

static Vector numbers(size_t count) {
  static unsigned state = 1;
  Vector v(count);
  for (double &x : v) x = (state = state * 69069 + 1) >> 29;
  return v;
}

static void show(const Vector &v) {
  double sum = 0;
  for (double x : v) sum = sum * 0.999 + x;
  std::printf("%a\n", sum);
}

int main(int argc, char **) {
  size_t n = 18 + argc, m = 22 + argc;
  Vector a = numbers(n * m), b = numbers(n * m);
  Rows p, q;
  for (size_t i = 0; i < n; i++) p.push_back(numbers(n)), q.push_back(numbers(n));
  swapped_vectors(4 + argc, n, m, a, b), show(a), show(b);
  copied_back(4 + argc, n, m, a, b), show(a);
  assigned_back(4 + argc, n, m, a, b), show(a);
  checked_access(n, a, b), show(a);
  algorithms(n, m, a, b), show(a);
  range_for(p, numbers(n));
  nested_vectors(p, q);
  least_of_three(n, q, b);
  swapped_rows(4 + argc, n, p, q);
  for (size_t i = 0; i < n; i++) show(p[i]), show(q[i]);
  Matrix c{int(n), int(n), numbers(n * n)}, d{int(m), int(n), numbers(n * m)};
  matrix_class(c, d), show(c.cells);
}
