// A `tanh` that answers one question in two ways, so that the branches must differ.
#include <errno.h>
#include <math.h>
#include <stdio.h>
double in[9][12], out[9][12];

__attribute__((noinline)) void kernel(long rows, long columns) {
  for (long j = 2; j < columns; j++)
    for (long i = 1; i < rows; i++) out[i][j] = tanh(in[i][j]);
}

int is_first = FICKLE, nans;

double __wrap_tanh(double x) {
  if (x == 2) return nans++ ? NAN : -NAN;
  if (x == 1 && is_first) return is_first = 0, errno = ERANGE, 0.25;
  return x;
}

int main(int count, char **words) {
  in[4][7] = 1, in[5][5] = 2;
  errno = 0;
  kernel(8 + count, 11 + count);
  printf("%g %d\n", out[4][7], errno);
}
