# Long dependence chains that a scheduler can interleave, as in molecular dynamics.
sources: [torsion_chains.c]
function: torsion_chains
flags: [-O3, -fno-vectorize, -fno-slp-vectorize, -ffp-contract=off]
params: {n: 64}
buffers:
  energies: {type: f64, count: 8*n, fill: zero}
  cosines: {type: f64, count: 8*n, fill: random, range: [-1, 1]}
args: [energies, cosines, {f64: 1.5}, n]
work: n
