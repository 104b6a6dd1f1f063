# One input is read backwards, so a folded tail must reverse its mask in every iteration.
sources: [convolve_q15.c]
function: convolve_q15
params: {n: 1024}
buffers:
  samples: {type: i16, count: n, fill: random, range: [-1000, 1000]}
  taps: {type: i16, count: n, fill: random, range: [-1000, 1000]}
args: [samples, taps, n]
returns: i32
work: n
