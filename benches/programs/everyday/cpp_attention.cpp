// Language models: causal multi-head attention scores, on a tensor class with Horner indexing.
#include "../harness.h"

class Tensor {
public:
  Tensor(size_t planes, size_t rows, size_t cols)
      : planes_(planes), rows_(rows), cols_(cols), data_(random_vector<float>(planes * rows * cols, -1, 1)) {}
  float &operator()(size_t p, size_t r, size_t c) { return data_[(p * rows_ + r) * cols_ + c]; }
  float operator()(size_t p, size_t r, size_t c) const { return data_[(p * rows_ + r) * cols_ + c]; }
  size_t planes() const { return planes_; }
  size_t rows() const { return rows_; }
  size_t cols() const { return cols_; }
  const std::vector<float> &data() const { return data_; }

private:
  size_t planes_, rows_, cols_;
  std::vector<float> data_;
};

NOINLINE void kernel(const Tensor &query, const Tensor &key, Tensor &scores) {
  const float scale = 1.0f / sqrtf(static_cast<float>(query.cols()));
  for (size_t head = 0; head < query.planes(); ++head)
    for (size_t i = 0; i < query.rows(); ++i)
      for (size_t j = 0; j < key.rows(); ++j) {
        if (j > i) {
          scores(head, i, j) = -1e9f;
          continue;
        }
        float dot = 0.0f;
        for (size_t d = 0; d < query.cols(); ++d) dot += query(head, i, d) * key(head, j, d);
        scores(head, i, j) = dot * scale;
      }
}

int main(int argc, char **argv) {
  int n = problem_size(argc, argv, {{8, 180000}, {120, 9}, {1100, 1}});
  int heads = hidden(n < 50 ? 2 : 12), depth = hidden(n < 50 ? 8 : 96);
  Tensor query(heads, n, depth), key(heads, n, depth), scores(heads, n, n);
  while (timing()) kernel(query, key, scores);
  absorb(scores.data());
  return report();
}
