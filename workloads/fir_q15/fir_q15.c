#include <stdint.h>

void fir_q15(int16_t* restrict out, const int16_t* restrict in, const int16_t* restrict weights, int taps,
             int n) {
  for (int i = 0; i < n; ++i) {
    int32_t sum = 1 << 14;
    for (int tap = 0; tap < taps; ++tap) sum += in[i + tap] * weights[tap];
    sum >>= 15;
    out[i] = (int16_t)(sum > INT16_MAX ? INT16_MAX : sum < INT16_MIN ? INT16_MIN : sum);
  }
}
