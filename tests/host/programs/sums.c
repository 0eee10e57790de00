// After 2^24, adding ones in order changes a float no more. Adding them in lanes does.
#include <stdio.h>
float a[8][256], sums[8];

__attribute__((noinline)) void in_cell(long rows, long n) {
  for (long i = 5; i < rows; i++)
    for (long j = 0; j < n; j++) sums[5] += a[i][j];
}

__attribute__((noinline)) float whole(long rows, long n) {
  float sum = 0;
  for (long i = 5; i < rows; i++)
    for (long j = 0; j < n; j++) sum += a[i][j];
  return sum;
}

int main(int count, char **words) {
  for (int j = 0; j < 256; j++) a[5][j] = j ? 1 : 1 << 24;
  in_cell(7 + count, 255 + count);
  printf("%f %f\n", sums[5], whole(7 + count, 255 + count));
}
