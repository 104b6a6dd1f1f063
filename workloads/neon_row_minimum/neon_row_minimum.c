#include <arm_neon.h>

// Each row has eight floats.
void neon_row_minimum(float* minima, const float* rows, int n) {
  for (int i = 0; i < n; ++i, rows += 8)
    minima[i] = vminvq_f32(vminq_f32(vld1q_f32(rows), vld1q_f32(rows + 4)));
}
