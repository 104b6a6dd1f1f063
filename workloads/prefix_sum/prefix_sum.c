#include <stdint.h>

void prefix_sum(uint32_t* out, const uint32_t* previous, const uint32_t* in, int n) {
  for (int i = 0; i < n; ++i) out[i] = previous[i] + in[i];
}
