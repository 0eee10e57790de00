// Speech recognition: the Viterbi forward pass over row pointers, with an argmax and an indirect read.
#include "../harness.h"

NOINLINE void kernel(int length, int states, const int *observed, float **transition, float **emission, float **score,
                     int **back) {
  for (int t = 1; t < length; t++)
    for (int to = 0; to < states; to++) {
      float best = -INFINITY;
      int best_from = 0;
      for (int from = 0; from < states; from++) {
        float candidate = score[t - 1][from] + transition[from][to];
        if (candidate > best) {
          best = candidate;
          best_from = from;
        }
      }
      score[t][to] = best + emission[to][observed[t]];
      back[t][to] = best_from;
    }
}

static float **log_probabilities(int rows, int cols) {
  float **table = zeros(rows, sizeof *table);
  for (int i = 0; i < rows; i++) table[i] = random_floats(cols, -9, -1);
  return table;
}

int main(int argc, char **argv) {
  int n = problem_size(argc, argv, (Sizes){{6, 170000}, {100, 31}, {700, 1}});
  int length = 2 * n, symbols = 40, *observed = zeros(length, sizeof *observed);
  float **transition = log_probabilities(n, n), **emission = log_probabilities(n, symbols);
  float **score = log_probabilities(length, n);
  int **back = zeros(length, sizeof *back);
  for (int t = 0; t < length; t++) {
    observed[t] = random_below(symbols);
    back[t] = zeros(n, sizeof **back);
  }
  while (timing()) kernel(length, n, observed, transition, emission, score, back);
  for (int t = 0; t < length; t++) {
    absorb_floats(score[t], n);
    absorb_ints(back[t], n);
  }
  return report();
}
