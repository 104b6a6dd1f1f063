# Contiguous loads and strided stores.
sources: [transpose.c]
function: transpose
params: {rows: 48, columns: 50}
buffers:
  out: {type: f32, count: rows*columns, fill: zero}
  in: {type: f32, count: rows*columns, fill: random}
args: [out, in, rows, columns]
work: columns*rows
