// Geometry: the points of a tensor-product Bezier surface, with a vector type and overloaded operators.
#include "../harness.h"
#include <cmath>

struct Vec3 {
  double x = 0, y = 0, z = 0;

  Vec3 &operator+=(const Vec3 &other) {
    x += other.x;
    y += other.y;
    z += other.z;
    return *this;
  }
};

static Vec3 operator*(double s, const Vec3 &v) { return {s * v.x, s * v.y, s * v.z}; }

template <class T> struct Grid {
  int rows, cols;
  std::vector<T> cells;

  Grid(int rows, int cols) : rows(rows), cols(cols), cells(rows * cols) {}
  T *operator[](int row) { return cells.data() + row * cols; }
  const T *operator[](int row) const { return cells.data() + row * cols; }
};

NOINLINE void kernel(const Grid<Vec3> &control, const Grid<double> &basis_u, const Grid<double> &basis_v,
                     Grid<Vec3> &surface) {
  for (int u = 0; u < surface.rows; ++u)
    for (int v = 0; v < surface.cols; ++v) {
      Vec3 point;
      for (int i = 0; i < control.rows; ++i)
        for (int j = 0; j < control.cols; ++j) point += basis_u[u][i] * basis_v[v][j] * control[i][j];
      surface[u][v] = point;
    }
}

static Grid<double> bernstein(int samples, int degree) {
  Grid<double> basis(samples, degree + 1);
  for (int at = 0; at < samples * basis.cols; ++at) {
    int i = at % basis.cols;
    double t = (at / basis.cols + 0.5) / samples;
    double binomial = std::tgamma(degree + 1) / (std::tgamma(i + 1) * std::tgamma(degree - i + 1));
    basis.cells[at] = binomial * std::pow(t, i) * std::pow(1 - t, degree - i);
  }
  return basis;
}

int main(int argc, char **argv) {
  int n = problem_size(argc, argv, {{8, 24000}, {150, 31}, {1500, 1}});
  int degree = std::ilogb(n) + 1;
  Grid<Vec3> control(degree + 1, degree + 1), surface(n, n);
  for (Vec3 &point : control.cells) point = {uniform(-1, 1), uniform(-1, 1), uniform(0, 1)};
  Grid<double> basis_u = bernstein(n, degree), basis_v = basis_u;
  while (timing()) kernel(control, basis_u, basis_v, surface);
  absorb_doubles(surface.cells.data(), 3 * surface.cells.size());
  return report();
}
