// Cellular automata: Conway's game of life with a dead border; 3 x 3 loops that unroll, and memcpy back.
#include "../harness.h"

NOINLINE void kernel(int height, int width, int generations, unsigned char *board, unsigned char *next) {
  for (int g = 0; g < generations; g++) {
    for (int y = 1; y < height - 1; y++)
      for (int x = 1; x < width - 1; x++) {
        int neighbours = 0;
        for (int dy = -1; dy <= 1; dy++)
          for (int dx = -1; dx <= 1; dx++)
            if (dy != 0 || dx != 0) neighbours += board[(y + dy) * width + x + dx];
        next[y * width + x] = neighbours == 3 || (neighbours == 2 && board[y * width + x]);
      }
    memcpy(board, next, (size_t)height * width);
  }
}

int main(int argc, char **argv) {
  int n = problem_size(argc, argv, (Sizes){{12, 20000}, {300, 81}, {2500, 7}});
  size_t cells = (size_t)n * n;
  unsigned char *board = random_bytes(cells, 2), *next = zeros(cells, 1);
  int generations = hidden(40);
  restore_between_calls(board, cells);
  while (timing()) kernel(n, n, generations, board, next);
  absorb_bytes(board, cells);
  return report();
}
