// A Q15 FIR filter that works on four outputs at once, so that each load of the taps serves four products.
#include <arm_mve.h>

static int16_t to_q15(int32_t sum) { return (int16_t)(sum >> 15); }

void fir_q15(int16_t* restrict out, const int16_t* samples, const int16_t* taps, int tap_count, int blocks) {
  for (int block = 0; block < blocks; ++block, out += 4, samples += 4) {
    int32_t sums[4] = {0};
    for (int tap = 0; tap < tap_count; tap += 8) {
      const mve_pred16_t live = vctp16q(tap_count - tap);
      const int16x8_t weights = vldrhq_z_s16(taps + tap, live);
      for (int phase = 0; phase < 4; ++phase) {
        sums[phase] = vmladavaq_p_s16(sums[phase], vldrhq_z_s16(samples + tap + phase, live), weights, live);
      }
    }
    for (int phase = 0; phase < 4; ++phase) out[phase] = to_q15(sums[phase]);
  }
}
