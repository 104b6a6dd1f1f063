# An IIR filter: each output feeds the next.
sources: [biquad.c]
function: biquad
params: {n: 512}
buffers:
  out: {type: f32, count: n, fill: zero}
  in: {type: f32, count: n, fill: random}
  k: {type: f32, count: 5, fill: [0.0675, 0.135, 0.0675, -1.143, 0.413]}
  state: {type: f32, count: 2, fill: zero}
args: [out, in, k, state, n]
work: n
