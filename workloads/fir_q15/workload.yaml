# A fixed-point FIR filter with rounding and saturation; an element is one multiply-add.
sources: [fir_q15.c]
function: fir_q15
params: {n: 128, taps: 32}
buffers:
  out: {type: i16, count: n, fill: zero}
  in: {type: i16, count: n+taps, fill: random}
  weights: {type: i16, count: taps, fill: random, range: [-1500, 1500]}
args: [out, in, weights, taps, n]
work: taps*n
