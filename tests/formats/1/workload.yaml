version: 1
sources: [kernels.c]
function: chain
flags: [-O2]
architectures: [aarch64]
params: {n: 100}
buffers:
  a: {type: i64, count: n + 1, fill: random, range: [1, 9], last: 0, align: 128}
args: [{ptr: a, offset: 1}, {i32: n}]
returns: i64
work: n
tolerance: {absolute: 0}
verify_sizes: [0, 3]
calls: 2
warm_up: 1
limits: {instructions: 100000, seconds: 60}
