# Words into a 64-bit sum, which MVE keeps in a pair of scalar registers.
sources: [sum_int64.c]
function: sum_int64
params: {n: 1024}
buffers:
  samples: {type: i32, count: n, fill: random}
args: [samples, n]
returns: i64
work: n
