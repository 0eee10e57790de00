//@ march: native x86-64
//@ options: default force
// Matrices held in std::vector and in row-pointer tables: sizes and data pointers are loads
// in the nest, rows may be ragged or shared, and at() may throw half-way through.
#include <stdexcept>
#include <stdint.h>
#include <stdio.h>
#include <vector>

#define KERNEL __attribute__((noinline))

static long hide(long v) {
  volatile long box = v;
  return box;
}

static uint32_t next(void) {
  static uint64_t state = 1;
  state = state * 6364136223846793005u + 1442695040888963407u;
  return (uint32_t)(state >> 32);
}

static void report(const char *label, int number, const void *data, size_t bytes) {
  uint64_t h = 0xcbf29ce484222325u;
  for (size_t x = 0; x < bytes; x++) h = (h ^ ((const unsigned char *)data)[x]) * 0x100000001b3u;
  printf("%s.%d %016llx\n", label, number, (unsigned long long)h);
}

using Row = std::vector<uint32_t>;
using Rows = std::vector<Row>;

KERNEL void nested(Rows &c, const Rows &a, const Rows &b) {
  for (size_t i = 0; i < c.size(); i++)
    for (size_t j = 0; j < c[i].size(); j++)
      for (size_t k = 0; k < b.size(); k++) c[i][j] += a[i][k] * b[k][j];
}

KERNEL void flat(size_t n, Row &c, const Row &a, const Row &b) {
  for (size_t i = 0; i < n; i++)
    for (size_t j = 0; j < n; j++)
      for (size_t k = 0; k < n; k++) c[i * n + j] += a[i * n + k] * b[k * n + j];
}

KERNEL void table(size_t n, uint32_t *const *rows) {
  for (size_t j = 0; j < n; j++)
    for (size_t i = 0; i < n; i++) rows[i][j] = rows[i][j] * 3 + uint32_t(i);
}

KERNEL void throwing(size_t n, Row &c) {
  for (size_t j = 0; j < n; j++)
    for (size_t i = 0; i < n; i++) c.at(i * n + j) += 7;
}

static Row random_row(size_t len) {
  Row r(len);
  for (auto &x : r) x = next();
  return r;
}

int main() {
  size_t n = hide(120);
  Rows a, b, c;
  for (size_t i = 0; i < n; i++) {
    a.push_back(random_row(n));
    b.push_back(random_row(n));
    c.push_back(random_row(n - i % 3));
  }
  nested(c, a, b);
  nested(a, a, b);
  Row all;
  for (auto *m : {&a, &c})
    for (auto &r : *m) all.insert(all.end(), r.begin(), r.end());
  report("nested", 0, all.data(), all.size() * 4);

  Row x = random_row(n * n), y = random_row(n * n), z = random_row(n * n);
  flat(n, z, x, y);
  flat(n, z, z, y);
  report("flat", 0, z.data(), n * n * 4);

  std::vector<uint32_t *> rows(n);
  for (size_t i = 0; i < n; i++) rows[i] = x.data() + i % 50 * n + i / 50;
  table(n, rows.data());
  report("table", 0, x.data(), n * n * 4);

  y.resize(n * n - 40);
  try {
    throwing(n, y);
  } catch (const std::out_of_range &) {
    report("thrown", 0, y.data(), y.size() * 4);
  }
}
