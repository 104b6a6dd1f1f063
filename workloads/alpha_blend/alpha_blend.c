#include <stdint.h>

void alpha_blend(uint8_t* back, const uint8_t* front, const uint8_t* alpha, int n) {
  for (int i = 0; i < n; ++i)
    back[i] = (uint8_t)((front[i] * alpha[i] + back[i] * (255 - alpha[i]) + 127) / 255);
}
