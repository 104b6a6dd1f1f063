# A GEMM micro-kernel; an element is one multiply-add.
sources: [gemm_kernel.c]
function: gemm_kernel
params: {depth: 128}
buffers:
  c: {type: f32, count: 64, fill: random}
  a: {type: f32, count: 8*depth, fill: random}
  b: {type: f32, count: 8*depth, fill: random}
args: [c, a, b, depth]
work: depth*64
