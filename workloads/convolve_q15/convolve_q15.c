#include <stdint.h>

int32_t convolve_q15(const int16_t* samples, const int16_t* taps, int n) {
  int32_t sum = 0;
  for (int i = 0; i < n; ++i) sum += samples[i] * taps[n - 1 - i];
  return sum;
}
