// Speech: log-mel features of overlapping windowed frames, by a direct Fourier transform from tables.
#include "../harness.h"

typedef struct {
  int length, hop, bins, bands;
  float *window, *cosine, *sine, *filters;
} Frontend;

NOINLINE void kernel(const Frontend *fe, const float *audio, int frames, float *power, float *features) {
  for (int f = 0; f < frames; f++) {
    const float *frame = audio + f * fe->hop;
    for (int k = 0; k < fe->bins; k++) {
      float re = 0.0f, im = 0.0f;
      for (int t = 0; t < fe->length; t++) {
        float sample = frame[t] * fe->window[t];
        re += sample * fe->cosine[k * fe->length + t];
        im -= sample * fe->sine[k * fe->length + t];
      }
      power[k] = re * re + im * im;
    }
    for (int m = 0; m < fe->bands; m++) {
      float energy = 1e-10f;
      for (int k = 0; k < fe->bins; k++) energy += fe->filters[m * fe->bins + k] * power[k];
      features[f * fe->bands + m] = logf(energy);
    }
  }
}

int main(int argc, char **argv) {
  int n = problem_size(argc, argv, (Sizes){{8, 28000}, {80, 38}, {480, 1}});
  int frames = 4 * n;
  Frontend fe = {.length = n, .hop = 2 * n / 5, .bins = n / 2 + 1, .bands = n / 8 + 2};
  fe.window = zeros(n, sizeof(float));
  fe.cosine = zeros(fe.bins * n, sizeof(float));
  fe.sine = zeros(fe.bins * n, sizeof(float));
  fe.filters = random_floats(fe.bands * fe.bins, 0, 1);
  for (int t = 0; t < n; t++) fe.window[t] = 0.54 - 0.46 * cos(2 * M_PI * t / (n - 1));
  for (int i = 0; i < fe.bins * n; i++) {
    double angle = 2 * M_PI * (i / n) * (i % n) / n;
    fe.cosine[i] = cos(angle);
    fe.sine[i] = sin(angle);
  }
  float *audio = random_floats(frames * fe.hop + n, -1, 1), *power = zeros(fe.bins, sizeof *power);
  float *features = zeros(frames * fe.bands, sizeof *features);
  while (timing()) kernel(&fe, audio, frames, power, features);
  absorb_floats(features, frames * fe.bands);
  return report();
}
