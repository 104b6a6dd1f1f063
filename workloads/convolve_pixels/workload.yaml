# Four channels against one kernel that is read backwards: the case for shuffle=tbl-reverse.
sources: [convolve_pixels.c]
function: convolve_pixels
flags: [-O3, -ffast-math]
params: {n: 1024}
buffers:
  pixels: {type: u16, count: 4*n, fill: random}
  kernel: {type: f64, count: n, fill: random, range: [0.5, 2]}
  sums: {type: f64, count: 4, fill: zero}
args: [pixels, kernel, n, sums]
work: n
