// cos(64 t) from cos(t), by doubling the angle six times.
static inline double sixty_fourth_harmonic(double cosine) {
#pragma clang loop unroll(full)
  for (int doubling = 0; doubling < 6; ++doubling) cosine = 2 * (cosine * cosine) - 1;
  return cosine;
}

// Each atom has eight bonds, whose energies are independent chains written one after another.
void torsion_chains(double* restrict energies, const double* restrict cosines, double stiffness, long n) {
  for (long atom = 0; atom < n; ++atom) {
#pragma clang loop unroll(full)
    for (int bond = 0; bond < 8; ++bond) {
      energies[8 * atom + bond] = stiffness * sixty_fourth_harmonic(cosines[8 * atom + bond]);
    }
  }
}
