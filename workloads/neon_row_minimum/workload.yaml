# NEON reductions across a 128-bit vector.
sources: [neon_row_minimum.c]
function: neon_row_minimum
architectures: [aarch64]
params: {n: 256}
buffers:
  minima: {type: f32, count: n, fill: zero}
  rows: {type: f32, count: 8*n, fill: random}
args: [minima, rows, n]
work: n
