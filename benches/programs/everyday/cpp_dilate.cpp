// Image processing: greyscale dilation by a weighted structuring element, with std::clamp at the borders.
#include <algorithm>

#include "../harness.h"

template <class Pixel> struct Image {
  int width, height;
  std::vector<Pixel> pixels;
  Image(int w, int h, double brightest) : width(w), height(h), pixels(random_vector<Pixel>(w * h, 0, brightest)) {}
  Pixel &operator()(int x, int y) { return pixels[y * width + x]; }
  Pixel clamped(int x, int y) const {
    return pixels[std::clamp(y, 0, height - 1) * width + std::clamp(x, 0, width - 1)];
  }
};

NOINLINE void kernel(const Image<float> &in, const std::vector<float> &element, int radius, Image<float> &out) {
  const int side = 2 * radius + 1;
  for (int y = 0; y < in.height; ++y)
    for (int x = 0; x < in.width; ++x) {
      float peak = 0.0f;
      for (int dy = -radius; dy <= radius; ++dy)
        for (int dx = -radius; dx <= radius; ++dx)
          peak = std::max(peak, in.clamped(x + dx, y + dy) + element[(dy + radius) * side + dx + radius]);
      out(x, y) = peak;
    }
}

int main(int argc, char **argv) {
  int n = problem_size(argc, argv, {{12, 17000}, {200, 7}, {1700, 1}});
  int radius = hidden(n < 50 ? 1 : 5);
  Image<float> in(n + n / 3, n, 255), out(n + n / 3, n, 0);
  auto element = random_vector<float>((2 * radius + 1) * (2 * radius + 1), 0, 20);
  while (timing()) kernel(in, element, radius, out);
  absorb(out.pixels);
  return report();
}
