// Hydrology: explicit steps of groundwater flow in a solver class, with wells held fixed and std::swap of members.
#include <utility>

#include "../harness.h"

class Aquifer {
public:
  Aquifer(int rows, int cols)
      : rows_(rows), cols_(cols), conductance_(random_vector<double>(rows * cols, 0.05, 0.2)),
        head_(random_vector<double>(rows * cols, 10, 20)), next_(head_), is_well_(rows * cols) {
    for (char &well : is_well_) well = random_below(100) == 0;
  }

  NOINLINE void kernel(int steps) {
    for (int step = 0; step < steps; ++step) {
      for (int r = 1; r + 1 < rows_; ++r)
        for (int c = 1; c + 1 < cols_; ++c) {
          const int here = r * cols_ + c;
          const double around = head_[here - cols_] + head_[here + cols_] + head_[here - 1] + head_[here + 1];
          if (!is_well_[here]) next_[here] = head_[here] + conductance_[here] * (around - 4.0 * head_[here]);
        }
      std::swap(head_, next_);
    }
  }

  const std::vector<double> &head() const { return head_; }

private:
  int rows_, cols_;
  std::vector<double> conductance_, head_, next_;
  std::vector<char> is_well_;
};

int main(int argc, char **argv) {
  int n = problem_size(argc, argv, {{12, 4900}, {300, 11}, {1800, 1}});
  Aquifer aquifer(n, n + n / 4);
  int steps = hidden(80);
  while (timing()) aquifer.kernel(steps);
  absorb(aquifer.head());
  return report();
}
