# Byte products into a 32-bit sum, which MVE reduces in one instruction.
sources: [dot_int8.c]
function: dot_int8
params: {n: 1024}
buffers:
  a: {type: i8, count: n, fill: random}
  b: {type: i8, count: n, fill: random}
args: [a, b, n]
returns: i32
work: n
