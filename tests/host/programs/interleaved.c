// Four threads run the same nests on cells that lie between each other's.
#include <pthread.h>
#include <stdio.h>
long n = 64;
int grid[64][64], marks[64][64], owner[64][64];

__attribute__((noinline)) void columns(long first, long last) {
  for (long j = first; j < last; j++)
    for (long i = 0; i < n; i++) grid[i][j] += i + j;
}

__attribute__((noinline)) void owned(int me) {
  for (long j = 0; j < n; j++)
    for (long i = 0; i < n; i++)
      if (owner[i][j] == me) marks[i][j] += i + 1;
}

void *work(void *number) {
  long me = (long)number;
  for (int round = 0; round < 200; round++) {
    columns(16 * me, 16 * me + 16);
    owned(me);
  }
  return 0;
}

int main(void) {
  for (int i = 0; i < 64 * 64; i++) owner[i / 64][i % 64] = i % 7 % 4;
  pthread_t threads[4];
  for (long t = 0; t < 4; t++) pthread_create(&threads[t], 0, work, (void *)t);
  for (long t = 0; t < 4; t++) pthread_join(threads[t], 0);
  unsigned hash = 0;
  for (int i = 0; i < 64 * 64; i++) hash = hash * 31 + grid[i / 64][i % 64] + marks[i / 64][i % 64];
  printf("%x\n", hash);
}
