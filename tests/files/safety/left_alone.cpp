//@ options: default force
//@ fast: ordinary
//@ never-fast: strict jumps with_volatile with_atomic unwinds
//@ remark: the attribute 'strictfp'
//@ remark: returns twice
//@ no-remark: internal error
// The same product in every function. Only the first may be reordered.
#include <csetjmp>
#include <cstdio>
#include <initializer_list>

#define KERNEL extern "C" __attribute__((noinline))
#define EACH \
  for (long i = 0; i < n; i++) \
    for (long j = 0; j < n; j++) \
      for (long k = 0; k < n; k++)
#define PRODUCT EACH c[i * n + j] += a[i * n + k] * b[k * n + j]

constexpr long N = 100;
double a[N * N], b[N * N], c[N * N];
volatile long size = N;
long steps;
std::jmp_buf target;

KERNEL void ordinary(long n) { PRODUCT; }

KERNEL void strict(long n) {
#pragma STDC FENV_ACCESS ON
  PRODUCT;
}

KERNEL void jumps(long n) {
  if (setjmp(target)) return;
  PRODUCT;
  std::longjmp(target, 1);
}

KERNEL void with_volatile(long n) {
  EACH c[i * n + j] += a[i * n + k] * ((volatile double *)b)[k * n + j];
}

KERNEL void with_atomic(long n) {
  EACH c[i * n + j] += a[i * n + k] * __atomic_load_n(&steps, __ATOMIC_ACQUIRE);
}

KERNEL void step() {
  if (++steps == 54321) throw steps;
}

KERNEL void unwinds(long n) {
  EACH {
    c[i * n + j] += a[i * n + k] * b[k * n + j];
    step();
  }
}

int main() {
  for (long x = 0; x < N * N; x++) a[x] = 1.0 / (x + 1), b[x] = 0.1 * (x % 13);
  for (auto kernel : {ordinary, strict, jumps, unwinds, with_volatile, with_atomic}) {
    try {
      kernel(size);
    } catch (long) {
      std::puts("thrown");
    }
    double sum = 0;
    for (double value : c) sum = sum * 0.999 + value;
    std::printf("%a\n", sum);
  }
}
