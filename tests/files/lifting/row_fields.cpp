// Numbers that lie beside row pointers, and differ from row to row in one call but not in another.
//@ options: default force
//@ fast: total_length by_label length_from_before
#include "../hazards/hazard.h"
#include <vector>

using Rows = std::vector<std::vector<double>>;

struct Sample {
  size_t label;
  std::vector<double> x;
};

KERNEL size_t total_length(int n, const Rows &a, const double *b, double *c) {
  size_t total = 0;
  for (int i = 0; i < n; i++) {
    total += a[i].size();
    for (int j = 0; j < n; j++)
      for (int k = 0; k < n; k++) c[i * n + j] += a[i][k] * b[k * n + j];
  }
  return total;
}

KERNEL void by_label(int n, const Sample *s, const double *weight, const double *b, double *c) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      for (int k = 0; k < n; k++) c[i * n + j] += weight[s[i].label] * s[i].x[k] * b[k * n + j];
}

// If all labels were the first, their difference would be zero, and mention no label at all.
KERNEL void same_label(int n, const Sample *s, double *c) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) {
      if (s[i].label != s[j].label) continue;
      for (int k = 0; k < n; k++) c[i * n + j] += s[i].x[k] * s[j].x[k];
    }
}

// The nest first uses the length under a condition, but the source has computed it either way.
KERNEL void length_from_before(int n, int flag, Rows &a, const double *b, size_t *lengths) {
  size_t length = a[0].size();
  for (int i = 0; i < n; i++) {
    if (flag > 5) lengths[i] = length;
    for (int j = 0; j < n; j++)
      for (int k = 0; k < n; k++) a[i][j] += b[i + k] * b[length + k * 64 + j];
  }
}

KERNEL void grow(Rows &a, int n) { a[0].resize(n, 1); }

// The row was empty when its length was read. The nest reads its pointers again, but not on every path.
KERNEL void old_length(int n, int flag, Rows &a, const double *b, const double **log) {
  size_t old = a[0].size();
  grow(a, n);
  for (int i = 0; i < n / 2; i++) {
    if (flag > 5) log[2 * i] = &*a[0].begin(), log[2 * i + 1] = a[0].data() + a[0].size();
    for (int j = 0; j < n; j++) a[i][j] += b[i * n + old + j];
  }
}

int main() {
  int n = hide(96), size = n * n * 8;
  double *b = small_doubles(n * n), *c = small_doubles(n * n), *weight = small_doubles(3);
  for (int kinds : {1, 3}) {
    Rows a;
    std::vector<Sample> samples;
    for (int i = 0; i < n; i++) {
      a.emplace_back(n + i % kinds, i % 5);
      samples.push_back({size_t(i % kinds), a.back()});
    }
    printf("total %zu\n", total_length(n, a, b, c));
    by_label(n, samples.data(), weight, b, c);
    report("by_label", kinds, c, size);
    same_label(n, samples.data(), c);
    report("same_label", kinds, c, size);
    length_from_before(n, hide(0), a, b, nullptr);
    report("length_from_before", kinds, a[3].data(), n * 8);
    a[0] = std::vector<double>();
    old_length(n, hide(0), a, b, nullptr);
    report("old_length", kinds, a[3].data(), n * 8);
  }
}
