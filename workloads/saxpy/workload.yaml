# BLAS level 1: two loads, a multiply-add and a store per element.
sources: [saxpy.c]
function: saxpy
flags: [-O3, -ffast-math]
params: {n: 1024}
buffers:
  y: {type: f32, count: n, fill: random}
  x: {type: f32, count: n, fill: random}
args: [y, x, {f32: 1.5}, n]
work: n
