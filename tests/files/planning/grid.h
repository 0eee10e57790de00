/* Runs each kernel on three n x n arrays, at sizes around the edges of tiles, and prints hashes. */
#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

#define KERNEL __attribute__((noinline))
#define EACH(v, from, to) for (int v = from; v < to; v++)
#define ARRAYS int n, T a[n][n], T b[n][n], T c[n][n]

#ifndef T
#define T double
#endif

typedef void Kernel(int n, T (*)[n], T (*)[n], T (*)[n]);

static uint32_t next(void) {
  static uint64_t state = 1;
  state = state * 6364136223846793005u + 1442695040888963407u;
  return (uint32_t)(state >> 40);
}

/* A heavy diagonal keeps factorizations and solves finite. */
static T *matrix(int n) {
  T *cells = malloc(sizeof(T) * n * n);
  EACH(x, 0, n * n) cells[x] = (T)(1 + next() % 97) / (T)7 + (x % (n + 1) ? 0 : 15 * n);
  return cells;
}

static void run(const char *name, Kernel *kernel) {
  static const volatile int sizes[] = {1, 9, 24, 49, 64, 131, 290};
  EACH(s, 0, 7) {
    int n = sizes[s];
    T *all[3] = {matrix(n), matrix(n), matrix(n)};
    kernel(n, (void *)all[0], (void *)all[1], (void *)all[2]);
    uint64_t hash = 0xcbf29ce484222325u;
    EACH(m, 0, 3) {
      const volatile unsigned char *bytes = (void *)all[m];
      for (size_t x = 0; x < sizeof(T) * n * n; x++) hash = (hash ^ bytes[x]) * 0x100000001b3u;
      free(all[m]);
    }
    printf("%s %d %016llx\n", name, n, (unsigned long long)hash);
  }
}

#define RUN(kernel) run(#kernel, kernel)
