# The inner loop of long multiplication: a widening multiply and a carry chain.
sources: [multiply_limbs.c]
function: multiply_limbs
params: {n: 256}
buffers:
  sum: {type: u32, count: n, fill: random}
  a: {type: u32, count: n, fill: random}
args: [sum, a, {u32: 0x9e3779b9}, n]
returns: u32
work: n
