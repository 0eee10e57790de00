// Pointers, subscripts and divisors that are invalid until the nest sets them. The guard must not
// use the values that their cells hold beforehand.
//@ options: default force
//@ fast: second_pointer far_subscript divisor
//@ original: second_pointer far_subscript divisor
#include "../hazards/hazard.h"

struct layer {
  long id;
  double *weights;
};

struct job {
  struct layer *layer;
  long at, parts, spare;
};

#define PRODUCT(operand)      \
  for (int j = 0; j < n; j++) \
    for (int k = 0; k < n; k++) c[t * n + j] += a[t * n + k] * (operand)

KERNEL void copied(int n, struct job *now, const struct job *all, double *c, const double *a) {
  for (int t = 0; t < n; t++) {
    *now = all[t];
    PRODUCT(now->layer->weights[k * n + j]);
  }
}

KERNEL void second_pointer(int n, struct job *to, struct job *now, const struct job *all, double *c,
                           const double *a) {
  for (int t = 0; t < n; t++) {
    to->layer = all[t].layer;
    PRODUCT(now->layer->weights[k * n + j]);
  }
}

KERNEL void far_subscript(int n, long *to, const long *at, const struct layer *layers, double *c,
                          const double *a) {
  for (int t = 0; t < n; t++) {
    to[t] = 0;
    PRODUCT(layers[*at].weights[k * n + j]);
  }
}

KERNEL void divisor(int n, long *to, const long *parts, double *c, const double *a) {
  for (int t = 0; t < n; t++) {
    to[t] = 1;
    PRODUCT(n / *parts);
  }
}

// The pointer is set in the first iteration, and followed from the second on.
KERNEL void set_later(int n, struct job *to, struct job *now, const struct job *all, double *c,
                      const double *a) {
  for (int t = 0; t < n; t++) {
    for (int j = 0; j < t; j++)
      for (int k = 0; k < n; k++) c[t * n + j] += a[t * n + k] * now->layer->weights[k * n + j];
    to->layer = all[t].layer;
  }
}

int main(void) {
  int n = hide(100), size = n * n * 8;
  double *a = small_doubles(n * n), *c = small_doubles(n * n);
  struct layer layer = {1, small_doubles(n * n)};
  struct job *all = calloc(n, sizeof *all), other = {0};
  for (int t = 0; t < n; t++) all[t].layer = &layer;
  long *cells = calloc(n + 1, sizeof *cells);
  for (int apart = 0; apart < 2; apart++) {
    struct job now = {0};
    copied(n, &now, all, c, a);
    now.layer = apart ? &layer : 0;
    second_pointer(n, apart ? &other : &now, &now, all, c, a);
    now.layer = apart ? &layer : 0;
    set_later(n, apart ? &other : &now, &now, all, c, a);
    cells[0] = apart ? 0 : 1L << 39;
    far_subscript(n, cells + apart, cells, &layer, c, a);
    cells[0] = apart;
    divisor(n, cells + apart, cells, c, a);
    report("all", apart, c, size);
  }
}
