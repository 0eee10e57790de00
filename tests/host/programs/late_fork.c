// Starts the runtime's threads itself, forks, and only then loads and runs an optimized kernel.
#include <dlfcn.h>
#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>

void GOMP_parallel(void (*)(void *), void *, unsigned, unsigned);

enum { N = 600 };
static double a[N][N], b[N][N];

static void nothing(void *unused) {}

static void run(void) {
  void (*kernel)(int, double(*)[N], double(*)[N]) = dlsym(dlopen("./kernel.so", RTLD_NOW), "kernel");
  a[N - 1][N - 1] = 3;
  kernel(N, a, b);
  printf("%g ", b[N - 1][N - 1]);
  fflush(stdout);
}

// With an argument, the kernel is loaded before the fork.
int main(int argc, char **argv) {
  if (argc > 1) dlopen("./kernel.so", RTLD_NOW);
  GOMP_parallel(nothing, 0, 0, 0);
  if (fork() == 0) {
    alarm(20);
    run();
    _exit(0);
  }
  int status;
  wait(&status);
  run();
  printf("status %d", status);
}
