// A tone curve applied by gather, with pixels above a ceiling dimmed by half to mark them.
#include <arm_mve.h>

void tone_curve(uint16_t* restrict out, const uint8_t* pixels, const uint16_t* curve, int ceiling, int n) {
  for (int left = n; left > 0; left -= 8, out += 8, pixels += 8) {
    const mve_pred16_t live = vctp16q(left);
    const uint16x8_t toned = vldrhq_gather_shifted_offset_z_u16(curve, vldrbq_z_u16(pixels, live), live);
    const mve_pred16_t bright = vcmphiq_m_n_u16(toned, (uint16_t)ceiling, live);
    vstrhq_p_u16(out, vshrq_m_n_u16(toned, toned, 1, bright), live);
  }
}
