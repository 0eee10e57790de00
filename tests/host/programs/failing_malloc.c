// Stands in for malloc under `-Wl,--wrap=malloc`.
#include <stddef.h>

void *__wrap_malloc(size_t bytes) { return NULL; }
