# A maximum with its position.
sources: [peak_index.c]
function: peak_index
params: {n: 1024}
buffers:
  samples: {type: i16, count: n, fill: random}
args: [samples, n]
returns: i32
work: n
