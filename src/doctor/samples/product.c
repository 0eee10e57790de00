/* Exits with 0 if the product of a matrix of ones and a matrix of twos is right. Also valid C++. */
enum { N = 256 };
double left[N * N], right[N * N], result[N * N];
volatile long size = N;

__attribute__((noinline)) void product(long n, double *c, const double *a, const double *b) {
  for (long i = 0; i < n; i++)
    for (long j = 0; j < n; j++)
      for (long k = 0; k < n; k++) c[i * n + j] += a[i * n + k] * b[k * n + j];
}

int main(void) {
  for (int x = 0; x < N * N; x++) left[x] = 1, right[x] = 2;
  product(size, result, left, right);
  for (int x = 0; x < N * N; x++)
    if (result[x] != 2 * N) return 1;
  return 0;
}
