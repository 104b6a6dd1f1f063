# Dependent loads at random in 4 MiB, which outgrow L2 and defeat a prefetcher.
sources: [pointer_chase.c]
function: pointer_chase
params: {steps: 50000}
buffers:
  next: {type: u32, count: 1048576, fill: permutation}
args: [next, steps]
returns: u32
work: steps
memory: external
