# Fixed-length fields, which z moves and clears with mvc and xc.
sources: [copy_records.c]
function: copy_records
params: {n: 100}
buffers:
  out: {type: u8, count: 80*n, fill: random}
  in: {type: u8, count: 80*n, fill: random}
args: [out, in, n]
work: n
