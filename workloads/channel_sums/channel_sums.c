#include <stdint.h>

void channel_sums(const uint16_t* pixels, long n, uint64_t* sums) {
  uint64_t red = 0, green = 0, blue = 0, alpha = 0;
  for (long i = 0; i < n; ++i) {
    red += pixels[4 * i];
    green += pixels[4 * i + 1];
    blue += pixels[4 * i + 2];
    alpha += pixels[4 * i + 3];
  }
  sums[0] = red;
  sums[1] = green;
  sums[2] = blue;
  sums[3] = alpha;
}
