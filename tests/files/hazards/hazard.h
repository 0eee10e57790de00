/* Inputs that the compiler cannot see through, and a hash of the output. */
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

#define KERNEL __attribute__((noinline))

static long hide(long v) {
  volatile long box = v;
  return box;
}

static uint32_t next(void) {
  static uint64_t state = 1;
  state = state * 6364136223846793005u + 1442695040888963407u;
  return (uint32_t)(state >> 32);
}

static uint32_t *random_words(size_t count) {
  uint32_t *p = (uint32_t *)malloc(count * sizeof *p);
  for (size_t x = 0; x < count; x++) p[x] = next();
  return p;
}

/* Small whole numbers keep the arithmetic exact, with or without fused multiply-add. */
static double *small_doubles(size_t count) {
  double *p = (double *)malloc(count * sizeof *p);
  for (size_t x = 0; x < count; x++) p[x] = 1 + next() % 9;
  return p;
}

static void report(const char *label, int number, const void *data, size_t bytes) {
  uint64_t h = 0xcbf29ce484222325u;
  for (size_t x = 0; x < bytes; x++) h = (h ^ ((const unsigned char *)data)[x]) * 0x100000001b3u;
  printf("%s.%d %016llx\n", label, number, (unsigned long long)h);
}
