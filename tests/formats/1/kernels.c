void add(int* a, int n) {
  for (int i = 0; i < n; ++i) a[i] += 1;
}

long chain(const long* a, int n) {
  long product = 1;
  for (int i = 0; i < n; ++i) product = product * product + a[i];
  return product;
}
