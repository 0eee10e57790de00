#include <stdio.h>
#include <stdlib.h>
#define KERNEL __attribute__((noinline)) void

KERNEL product(long n, double *c, const double *a, const double *b) {
  for (long i = 0; i < n; i++)
    for (long j = 0; j < n; j++) {
      double sum = 0;
      for (long k = 0; k < n; k++) sum += a[i * n + k] * b[k * n + j];
      c[i * n + j] = sum;
    }
}

KERNEL rows(int n, double **c, double **a, double **b) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      for (int k = 0; k < n; k++) c[i][j] += a[i][k] * b[k][j];
}

struct image {
  int height, width;
  double *cells;
};

KERNEL fields(struct image *to, const struct image *from) {
  for (int x = 0; x < to->width; x++)
    for (int y = 0; y < to->height; y++)
      to->cells[y * to->width + x] += from->cells[x * from->width + y];
}

KERNEL swapped(int steps, int n, double *now, double *next) {
  for (int t = 0; t < steps; t++) {
    for (int i = 1; i < n - 1; i++) next[i] = (now[i - 1] + now[i] + now[i + 1]) / 3;
    double *old = now;
    now = next;
    next = old;
  }
}

KERNEL scratch(long n, double *a, const double *b, double *row) {
  for (long i = 0; i < n; i++) {
    for (long j = 0; j < n; j++) {
      row[j] = 0;
      for (long k = 0; k < n; k++) row[j] += a[i * n + k] * b[k * n + j];
    }
    for (long j = 0; j < n; j++) a[i * n + j] = row[j] / 64;
  }
}

KERNEL diagonals(long n, double *best) {
  for (long length = 1; length < n; length++)
    for (long i = 0; i < n - length; i++)
      for (long k = i; k < i + length; k++) {
        double cost = best[i * n + k] + best[(k + 1) * n + i + length];
        double *cell = &best[i * n + i + length];
        *cell = cost < *cell ? cost : *cell;
      }
}

int main(int count, char **words) {
  int n = count > 1 ? atoi(words[1]) : 90;
  double *m[3], **table[3];
  for (int which = 0; which < 3; which++) {
    m[which] = malloc(sizeof(double) * n * n);
    table[which] = malloc(sizeof(double *) * n);
    for (int i = 0; i < n * n; i++) m[which][i] = (i * 7 + which) % 19 / 17.0;
    for (int i = 0; i < n; i++) table[which][i] = m[which] + i * n;
  }
  product(n, m[0], m[1], m[2]);
  rows(n, table[1], table[0], table[2]);
  fields(&(struct image){n, n, m[2]}, &(struct image){n, n, m[1]});
  swapped(n, n * n, m[0], m[1]);
  scratch(n, m[2], m[0], m[1]);
  diagonals(n, m[0]);
  unsigned long hash = 0;
  for (int which = 0; which < 3; which++)
    for (long i = 0; i < 8L * n * n; i++) hash = hash * 31 + ((unsigned char *)m[which])[i];
  printf("hash %lx\n", hash);
}
