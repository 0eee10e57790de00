// Threads run the kernel of rows.c and call the allocator, while signal handlers interrupt them to
// run the same kernel on other numbers.
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/time.h>

enum { N = 100, THREADS = 3, SIGNALS = 60 };

void kernel(int n, double **a, double **b, double **c);

static atomic_int handled, wrong;

static void check_product(int n, double value) {
  double a[N][N], c[N][N], *a_rows[N], *c_rows[N];
  for (int i = 0; i < n; i++) {
    a_rows[i] = a[i], c_rows[i] = c[i];
    for (int j = 0; j < n; j++) a[i][j] = value, c[i][j] = 0;
  }
  kernel(n, a_rows, a_rows, c_rows);
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      if (c[i][j] != n * value * value) wrong++;
}

static void handle(int number) { check_product(N, -++handled); }

static void *work(void *unused) {
  for (int round = 0; handled < SIGNALS; round++) {
    check_product(N - round % 30, round % 1000);
    for (int n = 0; n < 1000; n++) {
      void *volatile memory = malloc(5000);
      free(memory);
    }
  }
  return NULL;
}

int main(void) {
  pthread_t threads[THREADS];
  signal(SIGPROF, handle);
  setitimer(ITIMER_PROF, &(struct itimerval){{0, 4000}, {0, 4000}}, NULL);
  for (int t = 0; t < THREADS; t++) pthread_create(&threads[t], NULL, work, NULL);
  for (int t = 0; t < THREADS; t++) pthread_join(threads[t], NULL);
  setitimer(ITIMER_PROF, &(struct itimerval){0}, NULL);
  printf("%d wrong\n", wrong);
}
