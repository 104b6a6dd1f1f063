#define EACH(index) _Pragma("clang loop unroll(full)") for (int index = 0; index < 3; ++index)

// Per point: the metric's inverse (3 x 3), then the metric's derivatives (3 x 3 x 3).
enum { inverse_at = 0, slope_at = 9, point_size = 36 };

// The part of the Ricci tensor that is quadratic in the Christoffel symbols.
void curvature(double* restrict ricci, const double* restrict points, long n) {
  for (long p = 0; p < n; ++p) {
    const double* inverse = points + p * point_size + inverse_at;
    const double* slope = points + p * point_size + slope_at;
    double lower[3][3][3], upper[3][3][3];
    EACH(l) EACH(i) EACH(j) {
      const int a = i < j ? i : j, b = i < j ? j : i;
      lower[l][i][j] = 0.5 * (slope[9 * a + 3 * l + b] + slope[9 * b + 3 * l + a] - slope[9 * l + 3 * a + b]);
    }
    EACH(k) EACH(i) EACH(j) {
      upper[k][i][j] = inverse[3 * k] * lower[0][i][j] + inverse[3 * k + 1] * lower[1][i][j] +
                       inverse[3 * k + 2] * lower[2][i][j];
    }
    EACH(i) EACH(j) {
      if (j < i) continue;
      double sum = 0;
      EACH(k) EACH(l) sum += upper[k][i][j] * upper[l][k][l] - upper[l][i][k] * upper[k][j][l];
      ricci[9 * p + 3 * i + j] = sum;
    }
  }
}
