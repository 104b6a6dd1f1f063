# Motion search's sum of absolute differences: so short a call that its prologue and epilogue matter.
sources: [block_difference.c]
function: block_difference
params: {rows: 16}
buffers:
  a: {type: u8, count: 64*rows, fill: random}
  b: {type: u8, count: 64*rows+3, fill: random}
args: [a, {ptr: b, offset: 3}, 64, rows]
returns: i32
work: rows*16
