# Loads of three interleaved channels, widening and narrowing.
sources: [rgb_to_grey.c]
function: rgb_to_grey
params: {n: 1920}
buffers:
  grey: {type: u8, count: n, fill: zero}
  rgb: {type: u8, count: 3*n, fill: random}
args: [grey, rgb, n]
work: n
