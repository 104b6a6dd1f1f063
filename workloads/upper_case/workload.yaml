# A conditional store: a branch, or a predicate where the target has them.
sources: [upper_case.c]
function: upper_case
params: {n: 2000}
buffers:
  text: {type: u8, count: n, fill: random, range: [32, 126]}
args: [text, n]
work: n
