// Prints what a kernel leaves in errno when only its last row fails, and a hash of its results
// under a rounding mode that is set after the threads have started, and in a forked child.
#include <errno.h>
#include <fenv.h>
#include <math.h>
#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>

enum { N = 600 };
static double a[N][N], b[N][N];

__attribute__((noinline)) void kernel(int n, double (*in)[N], double (*out)[N]) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) out[i][j] = sqrt(in[i][j]) / 3;
}

static void run(double last) {
  a[N - 1][N - 1] = last;
  errno = EINTR;
  kernel(N, a, b);
  int error = errno;
  unsigned hash = 0;
  for (size_t i = 0; i < sizeof b - sizeof(double); i++) hash = hash * 31 + ((unsigned char *)b)[i];
  printf("errno %d, hash %x\n", error, hash);
}

int main(void) {
  for (int i = 0; i < N * N; i++) a[i / N][i % N] = i;
  run(1);
  run(-1);
  fesetround(FE_UPWARD);
  run(1);
  fflush(stdout);
  if (fork() == 0) {
    run(2);
    fflush(stdout);
    _exit(0);
  }
  wait(NULL);
}
