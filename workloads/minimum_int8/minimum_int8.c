#include <stdint.h>

int8_t minimum_int8(const int8_t* samples, int n) {
  int8_t least = INT8_MAX;
  for (int i = 0; i < n; ++i) {
    if (samples[i] < least) least = samples[i];
  }
  return least;
}
