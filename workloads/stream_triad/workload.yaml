# 1.5 MiB of streams, which outgrow a 1 MiB L2 and suit a prefetcher. On Cortex-M they lie in external memory.
sources: [stream_triad.c]
function: stream_triad
params: {n: 65536}
buffers:
  a: {type: f64, count: n, fill: zero}
  b: {type: f64, count: n, fill: random}
  c: {type: f64, count: n, fill: random}
args: [a, b, c, {f64: 3}, n]
work: n
memory: external
