// Astrophysics: gravitational accelerations by direct summation over an array of structs, with sqrt.
#include "../harness.h"

typedef struct {
  double x, y, z;
} Vec3;

typedef struct {
  Vec3 position;
  double mass;
} Body;

NOINLINE void kernel(size_t count, const Body *bodies, double softening, Vec3 *acceleration) {
  for (size_t i = 0; i < count; i++) {
    Vec3 sum = {0.0, 0.0, 0.0};
    for (size_t j = 0; j < count; j++) {
      double dx = bodies[j].position.x - bodies[i].position.x;
      double dy = bodies[j].position.y - bodies[i].position.y;
      double dz = bodies[j].position.z - bodies[i].position.z;
      double r2 = dx * dx + dy * dy + dz * dz + softening;
      double pull = bodies[j].mass / (r2 * sqrt(r2));
      sum.x += pull * dx;
      sum.y += pull * dy;
      sum.z += pull * dz;
    }
    acceleration[i] = sum;
  }
}

int main(int argc, char **argv) {
  int n = problem_size(argc, argv, (Sizes){{12, 80000}, {500, 46}, {10000, 1}});
  Body *bodies = random_doubles((size_t)4 * n, 0.1, 10);
  Vec3 *acceleration = zeros(n, sizeof *acceleration);
  double softening = uniform(0.01, 0.02);
  while (timing()) kernel(n, bodies, softening, acceleration);
  absorb_doubles(acceleration, (size_t)3 * n);
  return report();
}
