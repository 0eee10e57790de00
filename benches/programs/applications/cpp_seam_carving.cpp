// Image retargeting: the gradient energy of an RGB image and the cost of the cheapest seam to each pixel.
#include "../harness.h"
#include <algorithm>

struct Pixel {
  uint8_t r, g, b;
};

using Image = std::vector<std::vector<Pixel>>;
using Costs = std::vector<std::vector<int>>;

static int contrast(Pixel p, Pixel q) { return std::abs(p.r - q.r) + std::abs(p.g - q.g) + std::abs(p.b - q.b); }

NOINLINE void kernel(const Image &image, Costs &energy, Costs &cost) {
  const int height = image.size(), width = image[0].size();
  for (int y = 1; y < height - 1; ++y)
    for (int x = 1; x < width - 1; ++x)
      energy[y][x] = contrast(image[y][x - 1], image[y][x + 1]) + contrast(image[y - 1][x], image[y + 1][x]);
  cost[0] = energy[0];
  for (int y = 1; y < height; ++y)
    for (int x = 0; x < width; ++x) {
      int above = cost[y - 1][x];
      if (x > 0) above = std::min(above, cost[y - 1][x - 1]);
      if (x + 1 < width) above = std::min(above, cost[y - 1][x + 1]);
      cost[y][x] = energy[y][x] + above;
    }
}

int main(int argc, char **argv) {
  int n = problem_size(argc, argv, {{8, 190000}, {200, 270}, {2000, 16}});
  int width = 3 * n / 2, border_energy = 2000;
  Image image(n, std::vector<Pixel>(width));
  auto level = [] { return uint8_t(random_below(256)); };
  for (auto &row : image) std::generate(row.begin(), row.end(), [&] { return Pixel{level(), level(), level()}; });
  Costs energy(n, std::vector<int>(width, border_energy)), cost = energy;
  while (timing()) kernel(image, energy, cost);
  for (const auto &row : cost) absorb(row);
  return report();
}
