# About 100 million instructions in one call on AArch64.
sources: [smooth.c]
function: smooth
flags: [-O2, -fno-vectorize, -fno-slp-vectorize]
params: {n: 1000, passes: 9500}
buffers:
  y: {type: f64, count: n, fill: random}
  a: {type: f64, count: n, fill: random}
  b: {type: f64, count: n, fill: random}
args: [y, a, b, n, passes]
work: n * passes
warm_up: 0
