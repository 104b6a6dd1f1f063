# A floating-point reduction that may be reassociated.
sources: [dot_product.c]
function: dot_product
flags: [-O3, -ffast-math]
params: {n: 1024}
buffers:
  a: {type: f32, count: n, fill: random}
  b: {type: f32, count: n, fill: random}
args: [a, b, n]
returns: f32
work: n
