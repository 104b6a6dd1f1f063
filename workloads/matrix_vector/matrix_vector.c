void matrix_vector(double* restrict y, const double* restrict matrix, const double* restrict x, int rows,
                   int columns) {
  for (int row = 0; row < rows; ++row) {
    double sum = 0;
    for (int column = 0; column < columns; ++column) sum += matrix[row * columns + column] * x[column];
    y[row] = sum;
  }
}
