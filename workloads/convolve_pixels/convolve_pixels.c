#include <stdint.h>

void convolve_pixels(const uint16_t* pixels, const double* kernel, long n, double* sums) {
  double red = 0, green = 0, blue = 0, alpha = 0;
  for (long i = 0; i < n; ++i) {
    const double weight = kernel[n - 1 - i];
    red += weight * pixels[4 * i];
    green += weight * pixels[4 * i + 1];
    blue += weight * pixels[4 * i + 2];
    alpha += weight * pixels[4 * i + 3];
  }
  sums[0] = red;
  sums[1] = green;
  sums[2] = blue;
  sums[3] = alpha;
}
