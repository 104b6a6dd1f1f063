version: 1
name: slow-add
extends: neoverse-v1
out_of_order: {reorder_buffer: 100}
rules:
  - {name: slow add, opcodes: "FADD{S,D}rr", uops: V, latency: 7, source: "estimate: a test"}
