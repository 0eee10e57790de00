//@ march: native x86-64
//@ options: default force
/* The arrays are reached through pointers in a struct, and the nest itself exchanges
   those pointers, so neither they nor anything loaded through them is invariant. */

#include "hazard.h"

struct plane { uint32_t bias; uint32_t *cells; };
struct pair { struct plane *from, *to; };

KERNEL void relax(struct pair *p, long steps, long n, long first_swap) {
  for (long t = 0; t < steps; t++) {
    for (long j = 1; j < n - 1; j++)
      for (long i = 1; i < n - 1; i++)
        p->to->cells[i * n + j] = p->from->cells[(i - 1) * n + j] * 3 +
                                  p->from->cells[i * n + j + 1] + p->from->bias;
    if (t >= first_swap) {
      struct plane *keep = p->from;
      p->from = p->to;
      p->to = keep;
    }
  }
}

int main(void) {
  long n = hide(160);
  const long first[] = {100, 0, 3};
  for (int t = 0; t < 3; t++) {
    struct plane x = {5, random_words(n * n)}, y = {11, random_words(n * n)};
    struct pair p = {&x, &y};
    relax(&p, hide(7), n, hide(first[t]));
    report("x", t, x.cells, n * n * 4);
    report("y", t, y.cells, n * n * 4);
    report("front", t, &p.from->bias, 4);
    free(x.cells);
    free(y.cells);
  }
}
