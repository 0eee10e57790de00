//@ march: native x86-64
//@ options: default force
//@ flags: -pthread
/* A plain matrix product run on two threads with 256 KiB stacks. Packing buffers
   overflow the stack if they are local, and are shared by mistake if they are static. */
#include <pthread.h>

#include "hazard.h"

KERNEL void product(long n, double c[restrict][n], double a[restrict][n], double b[restrict][n]) {
  for (long i = 0; i < n; i++)
    for (long j = 0; j < n; j++)
      for (long k = 0; k < n; k++) c[i][j] += a[i][k] * b[k][j];
}

struct job { long n; double *a, *b, *c; };

static void *work(void *arg) {
  struct job *j = arg;
  product(j->n, (void *)j->c, (void *)j->a, (void *)j->b);
  return NULL;
}

int main(void) {
  long n = hide(220);
  struct job jobs[2];
  pthread_t ids[2];
  pthread_attr_t attr;
  if (pthread_attr_init(&attr) || pthread_attr_setstacksize(&attr, 256 << 10)) return 2;
  /* A wide guard area turns an oversized frame into a fault instead of stray writes. */
  if (pthread_attr_setguardsize(&attr, 64 << 20)) return 2;
  for (int t = 0; t < 2; t++) {
    jobs[t].n = n;
    jobs[t].a = small_doubles(n * n);
    jobs[t].b = small_doubles(n * n);
    jobs[t].c = small_doubles(n * n);
  }
  for (int t = 0; t < 2; t++)
    if (pthread_create(&ids[t], &attr, work, &jobs[t])) return 2;
  for (int t = 0; t < 2; t++) {
    pthread_join(ids[t], NULL);
    report("thread", t, jobs[t].c, n * n * sizeof(double));
    free(jobs[t].a);
    free(jobs[t].b);
    free(jobs[t].c);
  }
  pthread_attr_destroy(&attr);
}
