//@ march: native x86-64
//@ options: default force
/* Every access is range-checked, as safe languages do, and a failed check leaves the
   nest for good. Exactly the stores made before that point must be visible afterwards. */
#include <setjmp.h>

#include "hazard.h"

static jmp_buf recover;
static size_t bad_index;

__attribute__((noinline, noreturn, cold)) static void out_of_range(size_t index) {
  bad_index = index;
  longjmp(recover, 1);
}

static inline size_t checked(size_t index, size_t len) {
  if (index >= len) out_of_range(index);
  return index;
}

KERNEL void product(size_t n, uint32_t *restrict c, size_t clen, const uint32_t *restrict a,
                    size_t alen, const uint32_t *restrict b, size_t blen) {
  for (size_t i = 0; i < n; i++)
    for (size_t j = 0; j < n; j++)
      for (size_t k = 0; k < n; k++) {
        uint32_t x = a[checked(i * n + k, alen)];
        uint32_t y = b[checked(k * n + j, blen)];
        c[checked(i * n + j, clen)] += x * y;
      }
}

KERNEL void attempt(size_t n, uint32_t *c, uint32_t *a, uint32_t *b, int shorten) {
  size_t len = n * n;
  bad_index = 0;
  if (!setjmp(recover))
    product(n, c, len - (shorten == 1), a, len - (shorten == 2) * 5000, b, len - (shorten == 3) * 9);
}

int main(void) {
  size_t n = hide(128);
  uint32_t *a = random_words(n * n), *b = random_words(n * n), *c = random_words(n * n);
  for (int t = 0; t < 4; t++) {
    attempt(n, c, a, b, (int)hide(t));
    report("stores", t, c, n * n * 4);
    report("index", t, &bad_index, sizeof bad_index);
  }
  free(a);
  free(b);
  free(c);
}
