// C++ that reaches its cells through objects, with the names that remarks should give them.
//@ flags: -g
//@ options: force
//@ fast: complex_sums particles stepping_class fixed_arrays owned strided blocked periodic
//@ fast: after_throwing_call copy_assigned local_scratch transformed
#include <algorithm>
#include <array>
#include <cmath>
#include <complex>
#include <cstdio>
#include <memory>
#include <vector>

#define KERNEL extern "C" __attribute__((noinline)) void
using Vector = std::vector<double>;
using Complex = std::complex<double>;

KERNEL complex_sums(int n, Complex *c, const Complex *a) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) c[i] += std::conj(a[i * n + j]) * a[j].real();
}

struct Particle { double x, y; float mass; double force; };
KERNEL particles(std::vector<Particle> &all) {
  for (auto &p : all) {
    p.force = 0;
    for (const auto &q : all)
      if (&p != &q) p.force += q.mass / std::sqrt(1 + (p.x - q.x) * (p.x - q.x));
  }
}

struct Plate {
  std::size_t width, height;
  double rate;
  Vector now, next;
  void step() {
    for (std::size_t y = 1; y < height - 1; ++y)
      for (std::size_t x = 1; x < width - 1; ++x)
        next[y * width + x] = rate * (now[(y - 1) * width + x] + now[y * width + x + 1]);
  }
};
KERNEL stepping_class(Plate &plate, int steps) {
  while (steps--) plate.step(), plate.now.swap(plate.next);
}

KERNEL copy_assigned(Plate &plate, int steps) {
  for (int t = 0; t < steps; t++) plate.step(), plate.now = plate.next;
}

struct Board { std::array<std::array<double, 40>, 40> now, next; };
KERNEL fixed_arrays(Board &board, int steps) {
  for (int t = 0; t < steps; t++) {
    for (int i = 1; i < 39; i++)
      for (int j = 1; j < 39; j++) board.next[i][j] = board.now[i - 1][j] + board.now[i][j + 1];
    board.now = board.next;
  }
}

KERNEL owned(int n, const std::unique_ptr<double[]> &c, const Vector &a) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j <= i; j++) c[i * n + j] = std::clamp(a[j * n + i], a[i], a[i] + 2);
}

KERNEL strided(int n, int stride, Vector &c, const Vector &a) {
  for (int i = 0, out = 0; i < n; i += stride, out++)
    for (int j = 0; j < n; j += stride) c[out] += a[i * n + j];
}

KERNEL blocked(int n, Vector &c, const Vector &a) {
  for (int block = 0; block < n; block += 8)
    for (int i = 0; i < n; i++)
      for (int k = block; k < std::min(block + 8, n); k++)
        for (int j = 0; j < n; j++) c[i * n + j] += a[i * n + k] * a[k * n + j];
}

KERNEL periodic(int n, Vector &c, const Vector &a) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      c[i * n + j] += a[(i + 1) % n * n + j] + a[i * n + (j + n - 1) % n];
}

KERNEL after_throwing_call(int n, Vector &c, const Vector &a) {
  Vector first(a), second(a);
  int i = 0;
  do
    for (int j = 0; j < n; j++) c[i * n + j] += first[j * n + i] * second[j];
  while (++i < n);
}

KERNEL local_scratch(int n, Vector &c, const Vector &a) {
  for (int i = 0; i < n; i++) {
    double row[64] = {};
    for (int k = 0; k < n; k++)
      for (int j = 0; j < n; j++) row[j] += a[i * n + k] * a[k * n + j];
    std::copy(row, row + n, &c[i * n]);
  }
}

KERNEL transformed(std::vector<Vector> &rows, const Vector &a) {
  for (auto &row : rows)
    std::transform(row.begin(), row.end(), a.begin(), row.begin(), std::plus<>());
}

static Vector numbers(std::size_t count) {
  static unsigned state = 1;
  Vector v(count);
  for (double &x : v) x = (state = state * 69069 + 1) >> 29;
  return v;
}

static void show(const void *data, std::size_t count) {
  double sum = 0;
  for (std::size_t x = 0; x < count; x++) sum = sum * 0.999 + static_cast<const double *>(data)[x];
  std::printf("%a\n", sum);
}

int main(int argc, char **) {
  int n = 20 + argc;
  Vector c = numbers(n * n), a = numbers(2 * n * n);
  complex_sums(n, reinterpret_cast<Complex *>(c.data()), reinterpret_cast<Complex *>(a.data()));
  strided(n, 3 + argc, c, a), blocked(n, c, a), periodic(n, c, a), after_throwing_call(n, c, a);
  show(c.data(), n * n);
  local_scratch(n, c, a), show(c.data(), n * n);
  std::vector<Particle> all;
  for (int i = 0; i < n; i++) all.push_back({a[i], 0, float(i), 1});
  particles(all);
  for (auto &p : all) show(&p.force, 1);
  Plate plate{std::size_t(n), std::size_t(n), 0.5, numbers(n * n), numbers(n * n)};
  stepping_class(plate, 4 + argc), copy_assigned(plate, 4 + argc), show(plate.now.data(), n * n);
  static Board board;
  for (int i = 0; i < 40; i++) board.now[i][i] = i;
  fixed_arrays(board, 4 + argc), show(&board, 3200);
  auto cells = std::make_unique<double[]>(n * n);
  owned(n, cells, a), show(cells.get(), n * n);
  std::vector<Vector> rows(n, numbers(n));
  transformed(rows, a), show(rows[3].data(), n);
}
