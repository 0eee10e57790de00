// Sonar: the power that a sensor array receives from each direction, with std::complex.
#include "../harness.h"
#include <complex>

using Sample = std::complex<float>;

NOINLINE void kernel(std::size_t sensors, const std::vector<Sample> &steering, const std::vector<Sample> &recording,
                     std::vector<float> &power) {
  const std::size_t snapshots = recording.size() / sensors;
  for (std::size_t beam = 0; beam < power.size(); ++beam) {
    const auto weights = steering.begin() + beam * sensors;
    float total = 0.0f;
    for (std::size_t t = 0; t < snapshots; ++t) {
      Sample sum{};
      for (std::size_t s = 0; s < sensors; ++s) sum += std::conj(weights[s]) * recording[s * snapshots + t];
      total += std::norm(sum);
    }
    power[beam] = total / snapshots;
  }
}

int main(int argc, char **argv) {
  int n = problem_size(argc, argv, {{4, 7900}, {24, 50}, {180, 1}});
  int beams = 2 * n + 1, snapshots = 20 * n;
  std::vector<Sample> steering(beams * n), recording(n * snapshots);
  for (Sample &weight : steering) weight = std::polar(1.0, uniform(-M_PI, M_PI));
  for (Sample &sample : recording) sample = Sample{float(uniform(-1, 1)), float(uniform(-1, 1))};
  std::vector<float> power(beams);
  while (timing()) kernel(n, steering, recording, power);
  absorb(power);
  return report();
}
