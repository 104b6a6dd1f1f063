# Interleaved pixels, split four ways and widened: the case for shuffle=tbl.
sources: [channel_sums.c]
function: channel_sums
params: {n: 1024}
buffers:
  pixels: {type: u16, count: 4*n, fill: random}
  sums: {type: u64, count: 4, fill: zero}
args: [pixels, n, sums]
work: n
