// Time series: the dynamic time warping table of two recordings with three channels, in std::array frames.
#include <algorithm>
#include <array>

#include "../harness.h"

using Frame = std::array<float, 3>;
using Table = std::vector<std::vector<float>>;

static float squared_distance(const Frame &p, const Frame &q) {
  float total = 0.0f;
  for (size_t c = 0; c < p.size(); ++c) total += (p[c] - q[c]) * (p[c] - q[c]);
  return total;
}

NOINLINE void kernel(const std::vector<Frame> &a, const std::vector<Frame> &b, Table &cost) {
  for (size_t i = 1; i <= a.size(); ++i)
    for (size_t j = 1; j <= b.size(); ++j)
      cost[i][j] =
          squared_distance(a[i - 1], b[j - 1]) + std::min({cost[i - 1][j], cost[i][j - 1], cost[i - 1][j - 1]});
}

static std::vector<Frame> recording(int length) {
  std::vector<Frame> frames(length);
  for (Frame &frame : frames) frame = {float(uniform(-1, 1)), float(uniform(-1, 1)), float(uniform(-1, 1))};
  return frames;
}

int main(int argc, char **argv) {
  int n = problem_size(argc, argv, {{12, 170000}, {400, 100}, {4500, 5}});
  const auto a = recording(n), b = recording(n + n / 6);
  Table cost(a.size() + 1, std::vector<float>(b.size() + 1, 1e30f));
  cost[0][0] = 0.0f;
  while (timing()) kernel(a, b, cost);
  for (const auto &row : cost) absorb(row);
  return report();
}
