// The nest runs three times: as usual, with no memory for a journal, and until it throws.
#include <cstdio>
#include <cstdlib>
#include <new>
volatile long open_journals, is_full, allocations_left = 1000;

#ifdef WRAPPED
void *journal;
extern "C" void *__real_calloc(size_t, size_t), __real_free(void *);
extern "C" void *__wrap_calloc(size_t count, size_t size) {
  if (is_full) return nullptr;
  open_journals = open_journals + 1;
  return journal = __real_calloc(count, size);
}
extern "C" void __wrap_free(void *memory) {
  if (memory && memory == journal) open_journals = open_journals - 1, journal = nullptr;
  __real_free(memory);
}
#endif

void *operator new[](size_t bytes) {
  allocations_left = allocations_left - 1;
  return allocations_left < 0 ? throw std::bad_alloc() : std::malloc(bytes);
}
void operator delete[](void *memory) noexcept { std::free(memory); }

extern "C" void kernel(long n, double *c, const double *a);
double a[400], c[400];

int main(int count, char **) {
  for (int i = 0; i < 400; i++) a[i] = c[i] = i % 19 / 17.0;
  kernel(19 + count, c, a);
  is_full = 1;
  kernel(19 + count, c, a);
  is_full = 0, allocations_left = 5;
  kernel(19 + count, c, a);
  std::printf("%a %a, %ld left\n", c[0], c[399], open_journals);
}
