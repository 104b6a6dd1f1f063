#include <stdint.h>

int64_t sum_int64(const int32_t* samples, int n) {
  int64_t sum = 0;
  for (int i = 0; i < n; ++i) sum += samples[i];
  return sum;
}
