// Finance: the exponentially weighted covariance of asset returns, on vectors of vectors with .at().
#include "../harness.h"

using Series = std::vector<double>;
using Panel = std::vector<Series>;

NOINLINE void kernel(const Panel &returns, const Series &weights, Panel &covariance) {
  for (size_t a = 0; a < covariance.size(); ++a)
    for (size_t b = a; b < covariance.size(); ++b) {
      double total = 0.0;
      for (size_t day = 0; day < weights.size(); ++day)
        total += weights.at(day) * returns.at(a).at(day) * returns.at(b).at(day);
      covariance.at(a).at(b) = total;
      covariance.at(b).at(a) = total;
    }
}

int main(int argc, char **argv) {
  int n = problem_size(argc, argv, {{6, 210000}, {100, 40}, {900, 1}});
  int days = 2 * n;
  Panel returns(n), covariance(n, Series(n));
  for (Series &asset : returns) asset = random_vector<double>(days, -0.05, 0.05);
  Series weights(days);
  for (int day = 0; day < days; day++) weights[day] = exp(-3.0 * (days - day) / days);
  while (timing()) kernel(returns, weights, covariance);
  for (const Series &row : covariance) absorb(row);
  return report();
}
