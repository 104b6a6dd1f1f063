// C += A B for one 8 x 8 tile of C, from panels of A and B that are packed by k.
enum { tile = 8 };

void gemm_kernel(float* restrict c, const float* restrict a, const float* restrict b, int depth) {
  float sums[tile][tile] = {0};
  for (int k = 0; k < depth; ++k, a += tile, b += tile) {
    for (int i = 0; i < tile; ++i) {
      for (int j = 0; j < tile; ++j) sums[i][j] += a[i] * b[j];
    }
  }
  for (int i = 0; i < tile; ++i) {
    for (int j = 0; j < tile; ++j) c[i * tile + j] += sums[i][j];
  }
}
