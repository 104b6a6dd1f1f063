# A 29-tap Q15 filter in MVE intrinsics: a tail-predicated loop whose loads overlap its dot products.
sources: [fir.c]
function: fir_q15
architectures: [thumb]
params: {blocks: 64, taps: 29}
buffers:
  out: {type: i16, count: 4*blocks, fill: zero}
  samples: {type: i16, count: 4*blocks + taps, fill: random}
  weights: {type: i16, count: taps, fill: random, range: [-1000, 1000]}
args: [out, samples, weights, {i32: taps}, {i32: blocks}]
work: 4*blocks
