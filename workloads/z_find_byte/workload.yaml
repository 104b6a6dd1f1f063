# z's vector string instructions, in assembly.
sources: [z_find_byte.s]
function: z_find_byte
architectures: [systemz]
params: {n: 4096}
buffers:
  text: {type: u8, count: n+1, fill: random, range: [32, 126], last: 10}
args: [text, 10]
returns: size
work: n
