# A wide streaming stencil: nineteen loads and nineteen scattered stores a cell.
sources: [lattice_flow.c]
function: lattice_flow
flags: [-O3, -fno-vectorize, -fno-slp-vectorize]
params: {n: 64}
buffers:
  next: {type: f64, count: 19*(n+40), fill: zero}
  cells: {type: f64, count: 19*n, fill: random, range: [0.5, 2]}
args: [next, cells, {f64: 1.25}, n]
work: n
