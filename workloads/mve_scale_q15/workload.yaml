# A tail-predicated MVE loop in assembly.
sources: [mve_scale_q15.s]
function: mve_scale_q15
architectures: [thumb]
params: {n: 1001}
buffers:
  out: {type: i16, count: n, fill: zero}
  in: {type: i16, count: n, fill: random}
args: [out, in, 23170, n]
work: n
