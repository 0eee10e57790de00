//@ flags: -std=c++20
//@ options: default force
//@ no-remark: internal error
// The caller changes an operand while the nest is suspended.
#include <coroutine>
#include <cstdio>

struct Task {
  struct promise_type {
    Task get_return_object() { return {std::coroutine_handle<promise_type>::from_promise(*this)}; }
    std::suspend_always initial_suspend() { return {}; }
    std::suspend_always final_suspend() noexcept { return {}; }
    void return_void() {}
    void unhandled_exception() {}
  };
  std::coroutine_handle<promise_type> handle;
};

constexpr long N = 100;
double a[N * N], b[N * N], c[N * N];
volatile long size = N;

__attribute__((noinline)) Task rows(long n) {
  for (long i = 0; i < n; i++) {
    for (long j = 0; j < n; j++)
      for (long k = 0; k < n; k++) c[i * n + j] += a[i * n + k] * b[k * n + j];
    co_await std::suspend_always{};
  }
}

int main() {
  for (long x = 0; x < N * N; x++) a[x] = 1.0 / (x + 1), b[x] = 0.1 * (x % 13);
  Task task = rows(size);
  for (long row = 0; !task.handle.done(); row++) {
    task.handle.resume();
    b[row] += c[row % N * N];
  }
  task.handle.destroy();
  double sum = 0;
  for (double value : c) sum = sum * 0.999 + value;
  std::printf("%a\n", sum);
}
