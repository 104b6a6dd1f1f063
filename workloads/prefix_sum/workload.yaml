# Two arguments overlap, which turns the loop into a chain through memory.
sources: [prefix_sum.c]
function: prefix_sum
params: {n: 1024}
buffers:
  sums: {type: u32, count: n+1, fill: zero}
  in: {type: u32, count: n, fill: random}
args: [{ptr: sums, offset: 1}, sums, in, n]
work: n
