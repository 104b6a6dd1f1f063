# Short reductions in strict order, so each row is one chain of additions.
sources: [matrix_vector.c]
function: matrix_vector
params: {rows: 32, columns: 61}
buffers:
  y: {type: f64, count: rows, fill: zero}
  matrix: {type: f64, count: rows*columns, fill: random}
  x: {type: f64, count: columns, fill: random}
args: [y, matrix, x, rows, columns]
work: columns*rows
