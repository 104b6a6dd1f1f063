#include <stdint.h>

int block_difference(const uint8_t* a, const uint8_t* b, int stride, int rows) {
  int sum = 0;
  for (int y = 0; y < rows; ++y, a += stride, b += stride) {
    for (int x = 0; x < 16; ++x) sum += __builtin_abs(a[x] - b[x]);
  }
  return sum;
}
