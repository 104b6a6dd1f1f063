# Branchy scalar code whose branches follow the data.
sources: [heap_sort.c]
function: heap_sort
params: {n: 512}
buffers:
  keys: {type: i32, count: n, fill: random}
args: [keys, n]
work: n
