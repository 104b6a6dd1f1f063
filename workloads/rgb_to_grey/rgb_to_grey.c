#include <stdint.h>

void rgb_to_grey(uint8_t* restrict grey, const uint8_t* restrict rgb, int n) {
  for (int i = 0; i < n; ++i, rgb += 3)
    grey[i] = (uint8_t)((77 * rgb[0] + 150 * rgb[1] + 29 * rgb[2] + 128) >> 8);
}
