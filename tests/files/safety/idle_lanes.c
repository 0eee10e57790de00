//@ march: native x86-64-v3 x86-64
//@ options: force
//@ fast: divide divide_some store_some
/* A lane past the edge, or one whose condition is false, must neither divide nor store. */
#include <sys/mman.h>
#include <unistd.h>

#include "../hazards/hazard.h"

KERNEL void divide(long n, int c[restrict][n], int a[restrict][n], int b[restrict][n]) {
  for (long i = 0; i < n; i++)
    for (long j = 0; j < n; j++)
      for (long k = 0; k < n; k++) c[i][j] ^= a[i][k] / b[k][j];
}

KERNEL void divide_some(long n, int c[restrict][n], int a[restrict][n], int b[restrict][n]) {
  for (long i = 0; i < n; i++)
    for (long j = 0; j < n; j++)
      for (long k = 0; k < n; k++)
        if (b[k][j] > 0) c[i][j] ^= a[i][k] % b[k][j];
}

KERNEL void store_some(long n, int c[restrict][n], int a[restrict][n], int b[restrict][n]) {
  for (long i = 0; i < n; i++)
    for (long j = 0; j < n; j++)
      for (long k = 0; k < n; k++)
        if (a[i][k] < b[k][j]) c[i][j] += k;
}

int main(void) {
  long n = hide(67), page = sysconf(_SC_PAGESIZE);
  int *a = (int *)random_words(n * n), *b = (int *)random_words(n * n);
  int *c = mmap(NULL, 4 * n * n, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  for (long x = 0; x < n * n; x++) b[x] = 1 + (b[x] & 63);
  divide(n, (void *)c, (void *)a, (void *)b);
  report("divide", 0, c, 4 * n * n);

  for (long x = 0; x < n * n; x++) a[x] = x % 5 ? a[x] : INT32_MIN, b[x] = b[x] % 4 - 1;
  divide_some(n, (void *)c, (void *)a, (void *)b);
  report("divide", 1, c, 4 * n * n);

  /* No cell in the first page is ever written, so storing one back unchanged faults. */
  for (long x = 0; x < n * n; x++) a[x] = x / n * n * 4 < page ? 2 : x % 3;
  if (mprotect(c, page, PROT_READ)) return 2;
  store_some(n, (void *)c, (void *)a, (void *)b);
  report("store", 0, c, 4 * n * n);
}
