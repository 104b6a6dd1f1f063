typedef struct {
  float re, im;
} Complex;

void fft_stage(Complex* restrict low, Complex* restrict high, const Complex* restrict twiddles, int n) {
  for (int i = 0; i < n; ++i) {
    const Complex w = twiddles[i];
    const Complex a = low[i];
    const Complex b = {high[i].re * w.re - high[i].im * w.im, high[i].re * w.im + high[i].im * w.re};
    low[i] = (Complex){a.re + b.re, a.im + b.im};
    high[i] = (Complex){a.re - b.re, a.im - b.im};
  }
}
