//@ march: native x86-64
//@ options: default force
/* Nests that beg for interchange but hold a volatile store, an atomic exchange or a call
   that only writes memory. The order of those effects is visible in the result. */

#include "hazard.h"

static volatile uint32_t ports[400];
static uint32_t mailbox, latest[400];

KERNEL void note(long slot, uint32_t v) { latest[slot] = v; }

KERNEL void with_volatile(long n, uint32_t a[restrict][n]) {
  for (long j = 0; j < n; j++)
    for (long i = 0; i < n; i++) ports[i + j] = a[i][j] += 3;
}

KERNEL void with_atomic(long n, uint32_t a[restrict][n]) {
  for (long j = 0; j < n; j++)
    for (long i = 0; i < n; i++) a[i][j] = __atomic_exchange_n(&mailbox, a[i][j], __ATOMIC_RELAXED);
}

KERNEL void with_call(long n, uint32_t a[restrict][n]) {
  for (long j = 0; j < n; j++)
    for (long i = 0; i < n; i++) note(i + j, a[i][j] *= 5);
}

int main(void) {
  long n = hide(200);
  uint32_t *a = random_words(n * n), seen[400];
  with_volatile(n, (void *)a);
  for (int x = 0; x < 400; x++) seen[x] = ports[x];
  report("volatile", 0, seen, sizeof seen);
  with_atomic(n, (void *)a);
  report("atomic", 0, a, n * n * 4);
  with_call(n, (void *)a);
  report("call", 0, latest, sizeof latest);
  free(a);
}
