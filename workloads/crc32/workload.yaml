# A load whose address depends on the last one. The table is random, which times like the real one.
sources: [crc32.c]
function: crc32
params: {n: 1024}
buffers:
  table: {type: u32, count: 256, fill: random}
  bytes: {type: u8, count: n, fill: random}
args: [table, bytes, n]
returns: u32
work: n
