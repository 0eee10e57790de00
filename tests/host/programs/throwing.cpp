// A nest that ends by an exception if an allocation fails.
#include <cstdio>
#include <new>

extern "C" void kernel(long n, double *c, const double *a) try {
  for (long i = 0; i < n; i++) {
    double *row = new double[n];
    for (long j = 0; j < n; j++) {
      row[j] = 0;
      for (long k = 0; k < n; k++) row[j] += c[i * n + k] * a[k * n + j];
    }
    for (long j = 0; j < n; j++) c[i * n + j] = row[j];
    delete[] row;
  }
} catch (const std::bad_alloc &) {
  std::puts("caught");
}
