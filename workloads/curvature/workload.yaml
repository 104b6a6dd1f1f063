# One huge block with more live values than registers, as in numerical relativity.
sources: [curvature.c]
function: curvature
flags: [-O3, -fno-vectorize, -fno-slp-vectorize]
params: {n: 48}
buffers:
  ricci: {type: f64, count: 9*n, fill: zero}
  points: {type: f64, count: 36*n, fill: random, range: [0.5, 2]}
args: [ricci, points, n]
work: n
