enum { directions = 19, row = 4, plane = 16, halo = plane + row };

static const int velocity[directions][3] = {{0, 0, 0},  {1, 0, 0},   {-1, 0, 0},  {0, 1, 0},   {0, -1, 0},
                                            {0, 0, 1},  {0, 0, -1},  {1, 1, 0},   {-1, -1, 0}, {1, -1, 0},
                                            {-1, 1, 0}, {1, 0, 1},   {-1, 0, -1}, {1, 0, -1},  {-1, 0, 1},
                                            {0, 1, 1},  {0, -1, -1}, {0, 1, -1},  {0, -1, 1}};

#define EACH(index, count) _Pragma("clang loop unroll(full)") for (int index = 0; index < (count); ++index)

// One collide-and-stream step of a D3Q19 lattice Boltzmann fluid.
void lattice_flow(double* restrict next, const double* restrict cells, double relaxation, long n) {
  for (long cell = 0; cell < n; ++cell) {
    const double* in = cells + cell * directions;
    double density = -0.0, flow[3] = {-0.0, -0.0, -0.0};
    EACH(d, directions) {
      density += in[d];
      EACH(axis, 3) if (velocity[d][axis] != 0) flow[axis] += velocity[d][axis] * in[d];
    }
    const double volume = 1 / density;
    EACH(axis, 3) flow[axis] *= volume;
    const double rest = 1 - 1.5 * (flow[0] * flow[0] + flow[1] * flow[1] + flow[2] * flow[2]);
    EACH(d, directions) {
      double along = -0.0;
      EACH(axis, 3) if (velocity[d][axis] != 0) along += velocity[d][axis] * flow[axis];
      const double weight = d == 0 ? 1.0 / 3 : d < 7 ? 1.0 / 18 : 1.0 / 36;
      const double equilibrium = weight * density * (rest + along * (3 + 4.5 * along));
      const long to = halo + cell + velocity[d][0] + row * velocity[d][1] + plane * velocity[d][2];
      next[to * directions + d] = in[d] + relaxation * (equilibrium - in[d]);
    }
  }
}
