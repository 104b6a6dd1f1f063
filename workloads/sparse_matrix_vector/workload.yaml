# Gathers from a vector by random column numbers.
sources: [sparse_matrix_vector.c]
function: sparse_matrix_vector
flags: [-O3, -ffast-math]
params: {rows: 64, width: 27}
buffers:
  y: {type: f32, count: rows, fill: zero}
  values: {type: f32, count: rows*width, fill: random}
  columns: {type: i32, count: rows*width, fill: random, range: [0, 2047]}
  x: {type: f32, count: 2048, fill: random}
args: [y, values, columns, x, rows, width]
work: width*rows
