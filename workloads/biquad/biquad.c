// Transposed direct form II. The coefficients are b0, b1, b2, a1, a2.
void biquad(float* restrict out, const float* restrict in, const float* restrict k, float* restrict state,
            int n) {
  float s1 = state[0];
  float s2 = state[1];
  for (int i = 0; i < n; ++i) {
    const float x = in[i];
    const float y = k[0] * x + s1;
    s1 = k[1] * x - k[3] * y + s2;
    s2 = k[2] * x - k[4] * y;
    out[i] = y;
  }
  state[0] = s1;
  state[1] = s2;
}
