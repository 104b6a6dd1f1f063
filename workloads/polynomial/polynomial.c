// The Taylor series of exp, by Horner's rule.
void polynomial(float* restrict out, const float* restrict in, int n) {
  for (int i = 0; i < n; ++i) {
    const float x = in[i];
    float y = 1.0F / 5040;
    y = y * x + 1.0F / 720;
    y = y * x + 1.0F / 120;
    y = y * x + 1.0F / 24;
    y = y * x + 1.0F / 6;
    y = y * x + 0.5F;
    y = y * x + 1;
    out[i] = y * x + 1;
  }
}
