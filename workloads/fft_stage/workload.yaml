# Radix-2 butterflies in place, on interleaved complex numbers.
sources: [fft_stage.c]
function: fft_stage
flags: [-O3, -ffast-math]
params: {n: 256}
buffers:
  data: {type: f32, count: 4*n, fill: random}
  twiddles: {type: f32, count: 2*n, fill: random}
args: [data, {ptr: data, offset: 2*n}, twiddles, n]
work: n
