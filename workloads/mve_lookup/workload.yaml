# A table look-up in MVE intrinsics: gathers whose lanes meet in the TCM's banks, and a VPT block.
sources: [lookup.c]
function: tone_curve
architectures: [thumb]
params: {n: 1021}
buffers:
  out: {type: u16, count: n, fill: zero}
  pixels: {type: u8, count: n, fill: random}
  curve: {type: u16, count: 256, fill: random}
args: [out, pixels, curve, {i32: 60000}, {i32: n}]
work: n
