# In place and without restrict, so the compiler must check for overlap.
sources: [alpha_blend.c]
function: alpha_blend
params: {n: 1920}
buffers:
  back: {type: u8, count: n, fill: random}
  front: {type: u8, count: n, fill: random}
  alpha: {type: u8, count: n, fill: random}
args: [back, front, alpha, n]
work: n
