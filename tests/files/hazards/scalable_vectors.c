//@ compile-only
//@ march: armv8-a+sve
//@ flags: --target=aarch64-linux-gnu -ffreestanding
//@ options: default force
/* Compile-only (--target=aarch64-linux-gnu -march=armv8-a+sve -ffreestanding -c): scalable vectors in a nest. */
#include <arm_sve.h>
void twice(long n, svfloat32_t *out, const svfloat32_t *in, float a[][256]) {
  for (long j = 0; j < n; j++)
    for (long i = 0; i < n; i++) {
      a[i][j] += 1;
      *out = *in;
    }
}
