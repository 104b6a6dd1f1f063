#include <stdint.h>

void histogram(uint32_t* restrict counts, const uint8_t* restrict pixels, int n) {
  for (int i = 0; i < n; ++i) ++counts[pixels[i]];
}
