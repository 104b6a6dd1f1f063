# Unit vectors: a square root and a division each, on units that are not pipelined.
sources: [normalise.c]
function: normalise
flags: [-O3, -fno-math-errno]
params: {n: 256}
buffers:
  x: {type: f32, count: n, fill: random}
  y: {type: f32, count: n, fill: random}
  z: {type: f32, count: n, fill: random}
args: [x, y, z, n]
work: n
