#include <stdint.h>

// ELLPACK storage: every row has `width` entries.
void sparse_matrix_vector(float* restrict y, const float* restrict values, const int32_t* restrict columns,
                          const float* restrict x, int rows, int width) {
  for (int row = 0; row < rows; ++row, values += width, columns += width) {
    float sum = 0;
    for (int i = 0; i < width; ++i) sum += values[i] * x[columns[i]];
    y[row] = sum;
  }
}
