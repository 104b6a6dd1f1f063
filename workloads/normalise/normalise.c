void normalise(float* restrict x, float* restrict y, float* restrict z, int n) {
  for (int i = 0; i < n; ++i) {
    const float scale = 1 / __builtin_sqrtf(x[i] * x[i] + y[i] * y[i] + z[i] * z[i]);
    x[i] *= scale;
    y[i] *= scale;
    z[i] *= scale;
  }
}
