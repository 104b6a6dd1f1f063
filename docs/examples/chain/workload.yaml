sources: [chain.s]
function: chain
args: [{f64: 1}, {f64: 1}]
