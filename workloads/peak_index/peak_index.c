#include <stdint.h>

int peak_index(const int16_t* samples, int n) {
  int peak = -1;
  int index = -1;
  for (int i = 0; i < n; ++i) {
    const int magnitude = __builtin_abs(samples[i]);
    if (magnitude > peak) {
      peak = magnitude;
      index = i;
    }
  }
  return index;
}
