// Sizes, inputs, timing and output hashing for the C and C++ benchmark programs.
//
// A program takes `[small|medium|large|N] [CALLS]`. The harness holds no loop nest of its own, so
// that remarks, traces and compile times speak of the kernel alone.
#ifndef POLYNEST_HARNESS_H
#define POLYNEST_HARNESS_H

#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#define NOINLINE __attribute__((noinline))

// A problem size, and how many calls of the kernel make its time measurable.
typedef struct {
  int n;
  long calls;
} Size;

typedef struct {
  Size small, medium, large;
} Sizes;

static struct {
  long calls, started;
  double start, seconds;
  uint64_t random_state, digest;
  void *overwritten, *saved;
  size_t saved_bytes;
} harness;

static inline void require(int condition, const char *message) {
  if (condition) return;
  fprintf(stderr, "error: %s\n", message);
  exit(1);
}

// The same value, unknown to the compiler.
static inline int hidden(int value) {
  volatile int copy = value;
  return copy;
}

static inline int parse_count(const char *text, long least, const char *message) {
  char *end;
  long value = strtol(text, &end, 10);
  require(*end == '\0' && value >= least && value <= INT32_MAX, message);
  return (int)value;
}

// Follows the power law through two sizes.
static inline long interpolate_calls(int n, Size a, Size b) {
  double exponent = log((double)b.calls / a.calls) / log((double)b.n / a.n);
  return lround(fmax(1.0, a.calls * pow((double)n / a.n, exponent)));
}

// The main size that the command line asks for. Also fixes the number of timed calls.
static inline int problem_size(int argc, char **argv, Sizes sizes) {
  const char *name = argc > 1 ? argv[1] : "large";
  Size size = sizes.large;
  if (strcmp(name, "small") == 0) {
    size = sizes.small;
  } else if (strcmp(name, "medium") == 0) {
    size = sizes.medium;
  } else if (strcmp(name, "large") != 0) {
    size.n = parse_count(name, 4, "the size must be small, medium, large or a number from 4 up");
    size.calls = interpolate_calls(size.n, sizes.medium, size.n < sizes.medium.n ? sizes.small : sizes.large);
  }
  harness.calls = argc > 2 ? parse_count(argv[2], 1, "the number of calls must be 1 or more") : size.calls;
  return hidden(size.n);
}

static inline uint64_t random_bits(void) {
  harness.random_state = harness.random_state * 6364136223846793005u + 1442695040888963407u;
  return harness.random_state >> 11;
}

static inline int random_below(int bound) { return (int)((random_bits() >> 21) % (unsigned)bound); }

// Every bit of the mantissa is random, so that a change in the order of operations changes the hash.
static inline double uniform(double low, double high) { return low + (high - low) * (random_bits() * 0x1p-53); }

// Zeroed memory whose pages are already mapped.
static inline void *zeros(size_t count, size_t size) {
  // Through a volatile pointer, or the compiler would merge the two calls into a lazy calloc.
  void *volatile memory = malloc(count * size);
  require(memory != NULL, "out of memory");
  return memset(memory, 0, count * size);
}

static inline void *random_doubles(size_t count, double low, double high) {
  double *values = (double *)zeros(count, sizeof *values);
  for (size_t i = 0; i < count; i++) values[i] = uniform(low, high);
  return values;
}

static inline void *random_floats(size_t count, double low, double high) {
  float *values = (float *)zeros(count, sizeof *values);
  for (size_t i = 0; i < count; i++) values[i] = (float)uniform(low, high);
  return values;
}

static inline void *random_bytes(size_t count, int bound) {
  uint8_t *values = (uint8_t *)zeros(count, 1);
  for (size_t i = 0; i < count; i++) values[i] = (uint8_t)random_below(bound);
  return values;
}

// A diagonally dominant n x n matrix: it factors without pivoting, and either triangle stands for a
// positive definite matrix.
static inline void *dominant_matrix(int n) {
  double *a = (double *)random_doubles((size_t)n * n, -1, 1);
  for (size_t i = 0; i < (size_t)n; i++) a[i * n + i] += n + 1;
  return a;
}

// For kernels that consume their input: puts these bytes back before every call but the first.
static inline void restore_between_calls(void *memory, size_t bytes) {
  harness.overwritten = memory;
  harness.saved = memcpy(zeros(bytes, 1), memory, bytes);
  harness.saved_bytes = bytes;
}

static inline double now(void) {
  struct timespec time;
  clock_gettime(CLOCK_MONOTONIC, &time);
  return time.tv_sec + 1e-9 * time.tv_nsec;
}

// Runs the clock around `while (timing()) kernel(...);`.
static inline int timing(void) {
  if (harness.started == harness.calls) {
    harness.seconds = now() - harness.start;
    return 0;
  }
  if (harness.started++ == 0)
    harness.start = now();
  else if (harness.saved)
    memcpy(harness.overwritten, harness.saved, harness.saved_bytes);
  return 1;
}

static inline void absorb_word(uint64_t word) {
  uint64_t mixed = (harness.digest + word + 1) * 0x9e3779b97f4a7c15u;
  harness.digest = mixed ^ mixed >> 29;
}

static inline void absorb_bytes(const void *memory, size_t bytes) {
  for (size_t i = 0; i < bytes; i++) absorb_word(((const uint8_t *)memory)[i]);
}

static inline void absorb_ints(const void *memory, size_t count) {
  for (size_t i = 0; i < count; i++) absorb_word(((const uint32_t *)memory)[i]);
}

// NaNs and infinities would hide wrong results, and subnormal numbers would distort the time.
static inline void absorb_real(double value, int is_normal) {
  require(is_normal || value == 0, "the output holds a NaN, an infinity or a subnormal number");
  uint64_t bits;
  memcpy(&bits, &value, sizeof bits);
  absorb_word(bits);
}

static inline void absorb_doubles(const void *memory, size_t count) {
  const double *values = (const double *)memory;
  for (size_t i = 0; i < count; i++) absorb_real(values[i], isnormal(values[i]));
}

static inline void absorb_floats(const void *memory, size_t count) {
  const float *values = (const float *)memory;
  for (size_t i = 0; i < count; i++) absorb_real(values[i], isnormal(values[i]));
}

// Prints the time of all calls and the hash. Returns the exit status.
static inline int report(void) {
  printf("seconds %.6f\nhash %016llx\n", harness.seconds, (unsigned long long)harness.digest);
  return 0;
}

static inline int report_flops(double flops_per_call) {
  printf("flops %.0f\n", flops_per_call * harness.calls);
  return report();
}

#ifdef __cplusplus
#include <vector>

template <class T> std::vector<T> random_vector(size_t count, double low, double high) {
  std::vector<T> values(count);
  for (T &value : values) value = static_cast<T>(uniform(low, high));
  return values;
}

static inline void absorb(const std::vector<double> &values) { absorb_doubles(values.data(), values.size()); }
static inline void absorb(const std::vector<float> &values) { absorb_floats(values.data(), values.size()); }
static inline void absorb(const std::vector<int> &values) { absorb_ints(values.data(), values.size()); }
#endif

#endif
