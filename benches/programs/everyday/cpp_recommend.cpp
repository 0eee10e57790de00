// Recommender systems: each user's best item under a factor model, with iterators and std::inner_product.
#include <limits>
#include <numeric>

#include "../harness.h"

struct Model {
  size_t factors;
  std::vector<float> users, items, item_bias;
};

NOINLINE void kernel(const Model &model, std::vector<int> &favourite, std::vector<float> &rating) {
  for (size_t u = 0; u < favourite.size(); ++u) {
    const auto user = model.users.begin() + u * model.factors;
    rating[u] = std::numeric_limits<float>::lowest();
    for (size_t i = 0; i < model.item_bias.size(); ++i) {
      const auto item = model.items.begin() + i * model.factors;
      const float predicted = std::inner_product(user, user + model.factors, item, model.item_bias[i]);
      if (predicted > rating[u]) {
        rating[u] = predicted;
        favourite[u] = static_cast<int>(i);
      }
    }
  }
}

int main(int argc, char **argv) {
  int n = problem_size(argc, argv, {{8, 370000}, {300, 11}, {4000, 1}});
  size_t factors = hidden(n < 50 ? 6 : 100), items = n - n / 4;
  Model model{factors, random_vector<float>(n * factors, -1, 1), random_vector<float>(items * factors, -1, 1),
              random_vector<float>(items, -1, 1)};
  std::vector<int> favourite(n);
  std::vector<float> rating(n);
  while (timing()) kernel(model, favourite, rating);
  absorb(favourite);
  absorb(rating);
  return report();
}
