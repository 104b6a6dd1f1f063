#include <stdint.h>

// The input has a border of one pixel.
void sobel(uint8_t* restrict out, const uint8_t* restrict in, int width, int height) {
  const int stride = width + 2;
  for (int y = 0; y < height; ++y, in += stride, out += width) {
    const uint8_t* middle = in + stride;
    const uint8_t* bottom = middle + stride;
    for (int x = 0; x < width; ++x) {
      const int across = in[x + 2] - in[x] + 2 * (middle[x + 2] - middle[x]) + bottom[x + 2] - bottom[x];
      const int down = bottom[x] - in[x] + 2 * (bottom[x + 1] - in[x + 1]) + bottom[x + 2] - in[x + 2];
      const int magnitude = __builtin_abs(across) + __builtin_abs(down);
      out[x] = (uint8_t)(magnitude > 255 ? 255 : magnitude);
    }
  }
}
