# A dark image with few levels, so that a count is often loaded just after it was stored.
sources: [histogram.c]
function: histogram
params: {n: 2048}
buffers:
  counts: {type: u32, count: 256, fill: zero}
  pixels: {type: u8, count: n, fill: random, range: [0, 15]}
args: [counts, pixels, n]
work: n
