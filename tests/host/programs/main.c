// Calls `kernel` once and prints a hash of the result. Holds no nest.
#include <stdint.h>
#include <stdio.h>
#include <string.h>

enum { N = 150 };
static double a[N * N], b[N * N], c[N * N];

void kernel(int n, const double *a, const double *b, double *c);

int main(void) {
  for (int i = 0; i < N * N; i++) {
    a[i] = 1.0 / (i + 1);
    b[i] = 0.1 * (i % 13);
  }
  // Keeps the kernel a function of its own under LTO.
  __typeof__(kernel) *volatile call = kernel;
  call(N, a, b, c);
  uint64_t hash = 0, bits;
  for (int i = 0; i < N * N; i++) {
    memcpy(&bits, &c[i], sizeof bits);
    hash = hash * 1000003 + bits;
  }
  printf("%llx\n", (unsigned long long)hash);
  return 0;
}
