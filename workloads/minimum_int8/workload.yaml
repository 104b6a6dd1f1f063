# A reduction that does not widen, so a vector accumulator costs nothing.
sources: [minimum_int8.c]
function: minimum_int8
params: {n: 1024}
buffers:
  samples: {type: i8, count: n, fill: random}
args: [samples, n]
returns: i8
work: n
