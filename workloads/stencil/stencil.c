// One Gauss-Seidel update of a nine-point variable-coefficient stencil, along t at one point (x, y).
enum { extent = 3, depth = 100 };

typedef double Field[extent][depth];

void stencil(Field* restrict out, const Field* restrict u, const Field* restrict f, const Field* restrict c,
             double wd, double wx, double wy, double b, int x, int y, int n) {
  const double p = b / (2 * x + 1);
  const double m = b / (2 * x - 1);
  for (int t = 0; t < n; ++t) {
    const double sw = c[x - 1][y - 1][t];
    const double se = c[x][y - 1][t];
    const double nw = c[x - 1][y][t];
    const double ne = c[x][y][t];
    const double centre = u[x][y][t];
    const double south = u[x][y - 1][t];
    const double north = u[x][y + 1][t];

    double d = -2 * wd * (sw + se + nw + ne);
    const double corners = u[x - 1][y - 1][t] * wd * sw + u[x + 1][y - 1][t] * wd * se +
                           u[x - 1][y + 1][t] * wd * nw + u[x + 1][y + 1][t] * wd * ne;
    double r = corners + u[x - 1][y][t] * wx * (sw + nw) + u[x + 1][y][t] * wx * (se + ne) +
               south * wy * (sw + se) + north * wy * (nw + ne) + centre * d;

    const double g_south = m * sw - p * se;
    const double g_north = m * nw - p * ne;
    r += g_north * (north - centre) + g_south * (south - centre);
    d -= g_north + g_south;
    out[x][y][t] += (f[x][y][t] - r) / d;
  }
}
