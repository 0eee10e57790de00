// Computer vision: sums of absolute differences between a patch and every window of an 8-bit image in a struct.
#include "../harness.h"

struct image {
  unsigned width, height, stride;
  uint8_t *pixels;
};

NOINLINE void kernel(const struct image *scene, const struct image *patch, uint32_t *score) {
  unsigned out_width = scene->width - patch->width + 1;
  for (unsigned y = 0; y + patch->height <= scene->height; y++)
    for (unsigned x = 0; x < out_width; x++) {
      uint32_t sad = 0;
      for (unsigned v = 0; v < patch->height; v++)
        for (unsigned u = 0; u < patch->width; u++)
          sad += abs(scene->pixels[(y + v) * scene->stride + x + u] - patch->pixels[v * patch->stride + u]);
      score[y * out_width + x] = sad;
    }
}

static struct image random_image(unsigned width, unsigned height) {
  unsigned stride = (width + 15) / 16 * 16;
  return (struct image){width, height, stride, random_bytes((size_t)stride * height, 256)};
}

int main(int argc, char **argv) {
  int n = problem_size(argc, argv, (Sizes){{12, 49000}, {200, 10}, {1500, 1}});
  int side = hidden(n < 50 ? 3 : 21);
  struct image scene = random_image(n, n), patch = random_image(side, side);
  size_t windows = (size_t)(n - side + 1) * (n - side + 1);
  uint32_t *score = zeros(windows, sizeof *score);
  while (timing()) kernel(&scene, &patch, score);
  absorb_ints(score, windows);
  return report();
}
