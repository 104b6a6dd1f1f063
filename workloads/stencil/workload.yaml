# A nine-point stencil on 3 x 3 x 100 doubles, the case that modulo scheduling was measured on.
sources: [stencil.c]
function: stencil
flags: [-O3, -ffast-math, -mrecip]
params: {n: 100}
buffers:
  out: {type: f64, count: 900, fill: random}
  u: {type: f64, count: 900, fill: random}
  f: {type: f64, count: 900, fill: random}
  c: {type: f64, count: 900, fill: random, range: [0.5, 2]}
args: [out, u, f, c, {f64: 0.75}, {f64: 0.3}, {f64: 0.45}, {f64: 0.2}, {i32: 1}, {i32: 1}, {i32: n}]
work: n
