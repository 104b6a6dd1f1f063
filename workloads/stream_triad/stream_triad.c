void stream_triad(double* restrict a, const double* restrict b, const double* restrict c, double scale,
                  int n) {
  for (int i = 0; i < n; ++i) a[i] = b[i] + scale * c[i];
}
