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

enum type { I8, U8, I16, I32, U32, I64, U64, F32, F64 };
static const size_t type_bytes[] = {1, 1, 2, 4, 4, 8, 8, 4, 8};

enum { SIZES = 4, LABELS = 4, GUARD_BYTES = 1 << 20, WHOLE = -1, MOST_BLOCKS = 1024 };
enum variety { ALL_ALIKE, LABELLED, RAGGED, ONE_ROW };
enum holder { PARAMETER, RECORD, NESTED };

// An input is a header and then one placement for each array. Lengths count elements.
struct header {
  long size[SIZES], at_end, exact, variety, extremes;
};

struct placement {
  long type, cells, writable;
  long host, offset;     // The array points this far into the block of array number `host`.
  long rows, pitch;      // If `rows` is not negative, the kernel gets a table of that many rows.
  long row_cells;        // How much of a row the subscripts may reach.
  long extent, is_cut;   // No count exceeds `extent`. Cut rows are only as long as their counts.
  long has_row_records, holder;
  long is_rearranged;    // The kernel writes tables and records too.
  long starts_unbound;   // The kernel sets the holder's pointer before it uses it.
  long class, spares;    // The spare holders point to the arrays of this class in turn.
};

// The structures of a C kernel.
struct row { void *data; long count, label; };
struct record { long label; void *data; long count; };
struct outer { struct record *inner; long unused[2]; };
_Static_assert(sizeof(struct record) == sizeof(struct outer), "either may be a holder");

struct argument {
  void *pointer, *first, *spares;
  long pitch;
};

typedef void caller(const long *size, const struct argument *array);

// Whole pages between two guards. The bytes in use touch one of the guards.
struct block {
  char *pages, *used;
  size_t length;
};

// The call in progress. The first blocks hold the cells of its arrays, and the others their structures.
static struct {
  const struct header *header;
  const struct placement *place;
  const struct argument *array;
  struct block blocks[MOST_BLOCKS];
  int block_count;
  uint64_t hash;
} now;

static void check(int succeeded, const char *call) {
  if (succeeded) return;
  perror(call);
  exit(1);
}

static void *map(size_t bytes) {
  size_t page = sysconf(_SC_PAGESIZE), length = (bytes + page - 1) / page * page;
  char *base = mmap(NULL, length + 2 * GUARD_BYTES, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  check(base != MAP_FAILED && now.block_count < MOST_BLOCKS, "mmap");
  char *pages = base + GUARD_BYTES, *used = now.header->at_end ? pages + length - bytes : pages;
  check(mprotect(pages, length, PROT_READ | PROT_WRITE) == 0, "mprotect");
  now.blocks[now.block_count++] = (struct block){pages, used, length};
  return used;
}

static void make_read_only(struct block block) { check(mprotect(block.pages, block.length, PROT_READ) == 0, "mprotect"); }

static void unmap(struct block block) {
  check(munmap(block.pages - GUARD_BYTES, block.length + 2 * GUARD_BYTES) == 0, "munmap");
}

static uint64_t mix(uint64_t state, uint64_t word) {
  state = (state + word + 1) * 0x9e3779b97f4a7c15u;
  return state ^ state >> 29;
}

static uint64_t noise(uint64_t first, uint64_t second) { return mix(mix(mix(first, 0), second), 0); }

// Reals lie within 1/4 of zero, so that most in-place updates stay finite. In an exact program they are
// integers up to 7, of which the large ones are rare enough to decide a maximum.
static double real(int64_t bits) {
  if (!now.header->exact) return bits * 0x1p-65;
  return bits >> 8 & 0xff ? bits % 3 : bits % 8;
}

// One element in 16 is zero.
static void fill(struct block block, enum type type, uint64_t array) {
  for (size_t i = 0, count = block.length / type_bytes[type]; i < count; i++) {
    uint64_t bits = noise(array, i);
    int64_t value = bits % 16 == 0 ? 0 : (int64_t)bits;
    switch (type) {
    case I8: case U8: ((int8_t *)block.pages)[i] = value >> 56; break;
    case I16: ((int16_t *)block.pages)[i] = value >> 48; break;
    case I32: case U32: ((int32_t *)block.pages)[i] = value >> 50; break;
    case I64: case U64: ((int64_t *)block.pages)[i] = value >> 28; break;
    case F32: ((float *)block.pages)[i] = real(value); break;
    case F64: ((double *)block.pages)[i] = real(value); break;
    }
  }
}

void observe(long value) { now.hash = mix(now.hash, value); }

// The sign and payload of a NaN are the compiler's choice. Under fast-math flags, so is the sign of a zero.
static uint64_t real_bits(double value) {
  uint64_t bits;
  memcpy(&bits, &value, sizeof bits);
  return isnan(value) ? -1 : value == 0 && now.header->exact ? 0 : bits;
}

void observe_cells(int array, const void *cells, long length) {
  enum type type = now.place[array].type;
  uint64_t sum = length;
  if (type == F32)
    for (long i = 0; i < length; i++) sum += noise(i, real_bits(((const float *)cells)[i]));
  else if (type == F64)
    for (long i = 0; i < length; i++) sum += noise(i, real_bits(((const double *)cells)[i]));
  else
    for (size_t i = 0; i < length * type_bytes[type]; i++) sum += noise(i, ((const uint8_t *)cells)[i]);
  observe(sum);
}

// Addresses differ from run to run, so a pointer counts as its block and its offset.
static void observe_structures(struct block block) {
  for (size_t at = 0; at < block.length; at += sizeof(uintptr_t)) {
    uintptr_t word;
    memcpy(&word, block.pages + at, sizeof word);
    for (int b = 0; b < now.block_count && word >= GUARD_BYTES; b++) {
      uintptr_t offset = word - (uintptr_t)now.blocks[b].pages + GUARD_BYTES / 2;
      if (offset > now.blocks[b].length + GUARD_BYTES) continue;
      word = noise(b, offset);
      break;
    }
    observe(word);
  }
}

// The first values of a kernel's scalars.
double real_value(int scalar) { return now.header->exact ? 1 + scalar % 3 : 0.25 + (int64_t)mix(scalar, 0) * 0x1p-66; }

long integer_value(int scalar) {
  static const uint64_t edges[] = {0, 1ul << 31, 1ul << 31, 1ul << 32, 1ul << 40, 1ul << 55, 0x2bul << 56,
                                   0x2bul << 56, 0xc5ul << 56, 1ul << 62, 1ul << 63, 1ul << 63};
  uint64_t bits = noise(now.header->extremes, scalar);
  if (!now.header->extremes) return 8 + bits % 16;
  long distance = bits >> 63 ? 0 : (long)(bits >> 32) % 200 - 100;
  return edges[bits % (sizeof edges / sizeof *edges)] + distance;
}

static int is_irregular(int array, long row) {
  return now.header->variety == RAGGED || (now.header->variety == ONE_ROW && row == now.place[array].rows * 2 / 3);
}

// What the record of a row holds, or that of the WHOLE array.
long label_of(int array, long row) {
  return now.header->variety == LABELLED || is_irregular(array, row) ? (noise(array, row) >> 32) % LABELS : 1;
}

long count_of(int array, long row) {
  long extent = now.place[array].extent;
  return is_irregular(array, row) ? noise(array, row) % (extent + 1) : extent;
}

long pitch_of(int array) { return now.place[array].pitch; }

// The size of the container for a row, or for the WHOLE array.
long length_of(int array, long row) {
  const struct placement *place = &now.place[array];
  if (row == WHOLE) return place->rows < 0 ? place->cells : place->rows;
  if (place->is_cut) return count_of(array, row);
  return place->row_cells + (is_irregular(array, row) ? noise(array, row) % 5 : 0);
}

static char *row_start(int array, void *first, long row) {
  return (char *)first + row * now.place[array].pitch * (long)type_bytes[now.place[array].type];
}

void load_cells(int array, long row, void *cells) {
  long length = length_of(array, row), stored = row == WHOLE ? length : now.place[array].row_cells;
  if (stored < length) length = stored;
  char *from = row_start(array, now.array[array].first, row == WHOLE ? 0 : row);
  if (length > 0) memcpy(cells, from, length * type_bytes[now.place[array].type]);
}

static void *make_table(int array, void *first) {
  const struct placement *place = &now.place[array];
  void *table = map(place->rows * (place->has_row_records ? sizeof(struct row) : sizeof(void *)));
  for (long r = 0; r < place->rows; r++) {
    void *data = row_start(array, first, r);
    if (place->has_row_records) ((struct row *)table)[r] = (struct row){data, count_of(array, r), label_of(array, r)};
    else ((void **)table)[r] = data;
  }
  return table;
}

static void make_holder(int array, struct argument *argument) {
  struct record *record = map(sizeof *record);
  *record = (struct record){label_of(array, WHOLE), argument->pointer, count_of(array, WHOLE)};
  argument->pointer = record;
  if (now.place[array].holder != NESTED) return;
  struct outer *outer = argument->pointer = map(sizeof *outer);
  outer->inner = record;
}

static void *make_spares(int array, int arrays) {
  const struct placement *place = &now.place[array];
  struct record *spares = map(place->spares * sizeof *spares);
  for (long s = 0, member = array; s < place->spares; s++) {
    do member = (member + 1) % arrays;
    while (now.place[member].class != place->class);
    memcpy(&spares[s], now.array[member].pointer, sizeof *spares);
    if (place->holder == RECORD) spares[s].count = count_of(array, s);
  }
  make_read_only(now.blocks[now.block_count - 1]);
  return spares;
}

// Leaves null in the holder, or an address that faults.
static void unbind(int array) {
  void *holder = now.array[array].pointer, *garbage = now.header->extremes ? now.blocks[0].pages - 4096 : NULL;
  if (now.place[array].holder == NESTED) ((struct outer *)holder)->inner = garbage;
  else ((struct record *)holder)->data = garbage;
}

static void run_input(caller *call, int arrays) {
  const struct placement *place = now.place;
  struct argument array[arrays + 1];
  now.array = array, now.block_count = 0, now.hash = 0;
  for (int a = 0; a < arrays; a++) {
    map(place[a].cells * type_bytes[place[a].type]);
    fill(now.blocks[a], place[a].type, a);
    if (!place[a].writable) make_read_only(now.blocks[a]);
  }
  for (int a = 0; a < arrays; a++) {
    int structures = now.block_count;
    void *first = now.blocks[place[a].host].used + place[a].offset * type_bytes[place[a].type];
    array[a] = (struct argument){place[a].rows < 0 ? first : make_table(a, first), first, NULL, place[a].pitch};
    if (place[a].holder != PARAMETER) make_holder(a, &array[a]);
    if (!place[a].is_rearranged)
      while (structures < now.block_count) make_read_only(now.blocks[structures++]);
  }
  for (int a = 0; a < arrays; a++)
    if (place[a].holder != PARAMETER && place[a].is_rearranged) array[a].spares = make_spares(a, arrays);
  for (int a = 0; a < arrays; a++)
    if (place[a].holder != PARAMETER && place[a].is_rearranged && place[a].starts_unbound) unbind(a);

  errno = 0;
  call(now.header->size, array);
  observe(errno == EDOM);

  // The hash covers the slack and the gaps between rows too, where a stray store would not fault.
  for (int a = 0; a < arrays; a++)
    if (place[a].writable) observe_cells(a, now.blocks[a].pages, now.blocks[a].length / type_bytes[place[a].type]);
  for (int b = arrays; b < now.block_count; b++) observe_structures(now.blocks[b]);
  for (int b = 0; b < now.block_count; b++) unmap(now.blocks[b]);
}

void run_kernel(unsigned long seed, caller *call, int inputs, int arrays, const long *input) {
  for (int i = 0; i < inputs; i++) {
    now.header = (const struct header *)input;
    now.place = (const struct placement *)(now.header + 1);
    run_input(call, arrays);
    printf("kernel_%lu input %d hash %016llx\n", seed, i, (unsigned long long)now.hash);
    fflush(stdout);
    input = (const long *)(now.place + arrays);
  }
}
