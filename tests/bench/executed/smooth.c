// The same FP work as the assembly loops, repeated over data that stays in L1.
void smooth(double* restrict y, const double* restrict a, const double* restrict b, long n, long passes) {
  for (long pass = 0; pass < passes; pass++) {
    for (long i = 0; i < n; i++) y[i] = 0.5 * y[i] + 0.25 * a[i] + 0.125 * b[i] + 0.75 * (a[i] + b[i]);
  }
}
