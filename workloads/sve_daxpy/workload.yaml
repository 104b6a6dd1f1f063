# A predicated SVE loop for any vector length.
sources: [sve_daxpy.c]
function: sve_daxpy
architectures: [sve]
params: {n: 1001}
buffers:
  y: {type: f64, count: n, fill: random}
  x: {type: f64, count: n, fill: random}
args: [y, x, {f64: 1.5}, n]
work: n
