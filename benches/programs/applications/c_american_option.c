// Finance: American puts at many strikes, by backward induction on a binomial lattice.
#include "../harness.h"

typedef struct {
  double spot, rate, volatility, maturity;
} Market;

NOINLINE void kernel(const Market *market, int steps, int options, const double *strike, double *level, double *value,
                     double *price) {
  double dt = market->maturity / steps, up = exp(market->volatility * sqrt(dt)), discount = exp(-market->rate * dt);
  double p = (1.0 / discount - 1.0 / up) / (up - 1.0 / up);
  for (int i = 0; i <= 2 * steps; i++) level[i] = market->spot * pow(up, i - steps);
  for (int o = 0; o < options; o++) {
    for (int i = 0; i <= steps; i++) value[i] = fmax(strike[o] - level[2 * i], 0.0);
    for (int t = steps - 1; t >= 0; t--)
      for (int i = 0; i <= t; i++) {
        double hold = discount * (p * value[i + 1] + (1.0 - p) * value[i]);
        double exercise = strike[o] - level[steps - t + 2 * i];
        value[i] = hold > exercise ? hold : exercise;
      }
    price[o] = value[0];
  }
}

int main(int argc, char **argv) {
  int n = problem_size(argc, argv, (Sizes){{8, 24000}, {150, 13}, {900, 1}});
  // Far from the money a node is worth about 2^-steps, which must stay a normal number.
  int steps = n < 900 ? n : 900, options = 4 * n;
  Market market = {uniform(95, 105), 0.04, 0.25, 1.5};
  double *strike = random_doubles(options, 70, 130), *price = zeros(options, sizeof *price);
  double *level = zeros(2 * steps + 1, sizeof *level), *value = zeros(steps + 1, sizeof *value);
  while (timing()) kernel(&market, steps, options, strike, level, value, price);
  absorb_doubles(price, options);
  return report();
}
