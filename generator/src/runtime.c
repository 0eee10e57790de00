// Calls generated kernels on arrays that lie against guard pages, and prints a hash for each call.
// It is compiled apart from them and without the plugin, so they learn nothing of their inputs.
#include <errno.h>
#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum type { I8, U8, I16, I32, U32, I64, F32, F64 };
static const size_t type_bytes[] = {1, 1, 2, 4, 4, 8, 4, 8};

enum { SIZES = 4, GUARD_BYTES = 1 << 20 };

// An input is a header and then one placement for each array. Lengths count elements.
struct header {
  long size[SIZES], at_end;
};

struct placement {
  long type, cells, writable;
  long host, offset; // The array points this far into the block of array number `host`.
  long rows, pitch;  // If `rows` is not negative, the kernel gets a table of that many row pointers.
};

typedef void caller(const long *size, void **array, const long *pitch);

// Whole pages between two guards. The bytes in use touch one of the guards.
struct block {
  char *pages, *used;
  size_t length;
};

static void check(int succeeded, const char *call) {
  if (succeeded) return;
  perror(call);
  exit(1);
}

static struct block map(size_t bytes, int at_end) {
  size_t page = sysconf(_SC_PAGESIZE), length = (bytes + page - 1) / page * page;
  char *base = mmap(NULL, length + 2 * GUARD_BYTES, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  check(base != MAP_FAILED, "mmap");
  char *pages = base + GUARD_BYTES;
  check(mprotect(pages, length, PROT_READ | PROT_WRITE) == 0, "mprotect");
  return (struct block){pages, at_end ? pages + length - bytes : pages, length};
}

static void make_read_only(struct block block) { check(mprotect(block.pages, block.length, PROT_READ) == 0, "mprotect"); }

static void unmap(struct block block) {
  check(munmap(block.pages - GUARD_BYTES, block.length + 2 * GUARD_BYTES) == 0, "munmap");
}

static uint64_t mix(uint64_t state, uint64_t word) {
  state = (state + word + 1) * 0x9e3779b97f4a7c15u;
  return state ^ state >> 29;
}

// Reals lie within 1/4 of zero, so that most in-place updates stay finite. One element in 16 is zero.
static void fill(struct block block, enum type type, uint64_t state) {
  for (size_t i = 0; i < block.length / type_bytes[type]; i++) {
    state = mix(state, i);
    int64_t value = state % 16 == 0 ? 0 : (int64_t)state;
    switch (type) {
    case I8: case U8: ((int8_t *)block.pages)[i] = value >> 56; break;
    case I16: ((int16_t *)block.pages)[i] = value >> 48; break;
    case I32: case U32: ((int32_t *)block.pages)[i] = value >> 50; break;
    case I64: ((int64_t *)block.pages)[i] = value >> 28; break;
    case F32: ((float *)block.pages)[i] = value * 0x1p-65f; break;
    case F64: ((double *)block.pages)[i] = value * 0x1p-65; break;
    }
  }
}

// Covers the slack and the gaps between rows too, where a stray store would not fault.
static uint64_t absorb(uint64_t hash, struct block block, enum type type) {
  // The sign and payload of a NaN are the compiler's choice.
  if (type == F32)
    for (float *p = (float *)block.pages; (char *)p < block.pages + block.length; p++) *p = isnan(*p) ? NAN : *p;
  if (type == F64)
    for (double *p = (double *)block.pages; (char *)p < block.pages + block.length; p++) *p = isnan(*p) ? NAN : *p;
  for (size_t at = 0; at < block.length; at += sizeof(uint64_t)) {
    uint64_t word;
    memcpy(&word, block.pages + at, sizeof word);
    hash = mix(hash, word);
  }
  return hash;
}

static uint64_t run_input(caller *call, const struct header *header, const struct placement *place, int arrays) {
  struct block data[arrays + 1], table[arrays + 1];
  void *pointer[arrays + 1];
  long pitch[arrays + 1];
  for (int a = 0; a < arrays; a++) {
    data[a] = map(place[a].cells * type_bytes[place[a].type], header->at_end);
    fill(data[a], place[a].type, a);
    if (!place[a].writable) make_read_only(data[a]);
  }
  for (int a = 0; a < arrays; a++) {
    long bytes = type_bytes[place[a].type];
    char *first = data[place[a].host].used + place[a].offset * bytes;
    pointer[a] = first;
    pitch[a] = place[a].pitch;
    if (place[a].rows < 0) continue;
    table[a] = map(place[a].rows * sizeof(void *), header->at_end);
    void **rows = pointer[a] = table[a].used;
    for (long row = 0; row < place[a].rows; row++) rows[row] = first + row * pitch[a] * bytes;
    make_read_only(table[a]);
  }

  errno = 0;
  call(header->size, pointer, pitch);
  uint64_t hash = errno == EDOM;

  for (int a = 0; a < arrays; a++) {
    if (place[a].writable) hash = absorb(hash, data[a], place[a].type);
    if (place[a].rows >= 0) unmap(table[a]);
    unmap(data[a]);
  }
  return hash;
}

// The first value of a kernel's scalar: between 1/8 and 3/8, times 64 for an integer.
double scalar_value(int scalar) { return 0.25 + (int64_t)mix(scalar, 0) * 0x1p-66; }

void run_kernel(const char *name, caller *call, int inputs, int arrays, const long *input) {
  for (int i = 0; i < inputs; i++) {
    const struct header *header = (const struct header *)input;
    const struct placement *place = (const struct placement *)(header + 1);
    printf("%s input %d hash %016llx\n", name, i, (unsigned long long)run_input(call, header, place, arrays));
    fflush(stdout);
    input = (const long *)(place + arrays);
  }
}
