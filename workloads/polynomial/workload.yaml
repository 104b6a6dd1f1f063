# A long chain inside each iteration, and none between iterations.
sources: [polynomial.c]
function: polynomial
flags: [-O3, -ffast-math]
params: {n: 1024}
buffers:
  out: {type: f32, count: n, fill: zero}
  in: {type: f32, count: n, fill: random}
args: [out, in, n]
work: n
