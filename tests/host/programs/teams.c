// Under `-Wl,--wrap=GOMP_parallel`, prints how many teams a kernel starts: called alone, and then
// from a parallel region of the program's own.
#include <stdio.h>
#include <string.h>

enum { N = 400 };
static double a[N * N], alone[N * N], inside[N * N];
static _Atomic int teams;

void kernel(int n, const double *a, const double *b, double *c);
int omp_get_thread_num(void);
void __real_GOMP_parallel(void (*body)(void *), void *data, unsigned threads, unsigned flags);

void __wrap_GOMP_parallel(void (*body)(void *), void *data, unsigned threads, unsigned flags) {
  teams++;
  __real_GOMP_parallel(body, data, threads, flags);
}

static void region(void *c) {
  if (omp_get_thread_num() == 1) kernel(N, a, a, c);
}

int main(void) {
  for (int i = 0; i < N * N; i++) a[i] = 1.0 / (i + 1);
  kernel(N, a, a, alone);
  int before = teams;
  __real_GOMP_parallel(region, inside, 2, 0);
  printf("alone %s, inside %s\n", before ? "threaded" : "serial", teams > before ? "threaded" : "serial");
  return memcmp(alone, inside, sizeof alone) != 0;
}
