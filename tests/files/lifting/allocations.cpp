// A buffer that each iteration makes and frees is allocated once, unless it outlives the iteration.
//@ fast: with_vector with_malloc
//@ original: with_malloc
//@ remark: it allocates or frees memory (in 'operator
//@ flags: -Wl,--wrap=malloc,--wrap=free
#include <cstdio>
#include <cstdlib>
#include <vector>

#define KERNEL extern "C" __attribute__((noinline))
#define EACH(v) for (int v = 0; v < n; v++)

static volatile long live;
extern "C" void *__real_malloc(size_t), __real_free(void *);
extern "C" void *__wrap_malloc(size_t bytes) { return live = live + 1, __real_malloc(bytes); }
extern "C" void __wrap_free(void *memory) { live = live - (memory != nullptr), __real_free(memory); }

KERNEL void with_vector(int n, const double *a, double *c) {
  EACH(i) {
    std::vector<double> sums(n), squares(n);
    EACH(j) EACH(k) sums[j] += a[i * n + k] * a[k * n + j];
    EACH(j) squares[j] = sums[j] * sums[j];
    EACH(j) c[i * n + j] = squares[n - 1 - j] + sums[j];
  }
}

KERNEL void with_malloc(int n, const double *a, double *c) {
  EACH(i) {
    double *column = static_cast<double *>(std::malloc(n * sizeof *column));
    EACH(k) column[k] = a[k * n + i] / 64;
    EACH(j) EACH(k) c[i * n + j] += column[k] * a[k * n + j];
    std::free(column);
  }
}

KERNEL void handed_on(int n, const double *a, double *c) {
  std::vector<double> state(c, c + n);
  EACH(t) {
    std::vector<double> next(n);
    EACH(j) EACH(k) next[j] += a[k * n + j] * state[k] / 256;
    state = std::move(next);
  }
  EACH(j) c[j] = state[j];
}

int main() {
  static volatile int n = 130;
  static double a[130 * 130], c[130 * 130];
  for (int x = 0; x < n * n; x++) a[x] = x % 13 / 7.0;
  long before = live;
  with_vector(n, a, c), with_malloc(n, a, c), handed_on(n, a, c);
  // The guard has allocated by the time that it finds the overlap.
  with_malloc(n, a, a);
  std::printf("%ld not freed\n", live - before);
  for (int x = 0; x < n * n; x++) std::printf("%a %a\n", a[x], c[x]);
}
