#pragma once

#include <string>
#include <vector>

#include "models/description/load.h"

namespace portent::test {

/// Four wide, with two integer and two vector ports. Latencies: add 1, mul 3, fadd 2, fmul 3.
inline CoreDescription five_rule_core(const std::vector<std::string>& overrides = {}) {
  static const CoreDescription core = load_core_text(R"(
target: {architecture: aarch64, cpu: generic}
pipeline: out_of_order
dispatch_width: 4
ports: [I0, I1, V0, V1]
port_groups: {I: I0 I1, V: V0 V1}
out_of_order: {front_end: {fetch_width: 8}, retire_width: 8}
sources: {s: "estimate: made up"}
counters:
  CPU_CYCLES: {code: 0x11, aliases: cycles, counts: cycles}
  VFP_SPEC: {code: 0x75, counts: class_fp}
  STALL_BACKEND: {counts: back_end_stall_cycles}
  STALL_SLOT: {counts: front_end_stall_slots + back_end_stall_slots}
rules:
  - {name: Nothing, opcodes: NOP, source: s}
  - {name: Add, opcodes: ADDXr* SUBXr*, uops: I, source: s}
  - {name: Multiply, opcodes: MADDXrrr, uops: I0, latency: 3, source: s}
  - {name: FP add, opcodes: FADDSrr FADDDrr, uops: V, latency: 2, class: fp, source: s}
  - {name: FP multiply, opcodes: FMULSrr FMULDrr, uops: V, latency: 3, class: fp, source: s}
)",
                                                     "small.yaml");
  return with_overrides(core, overrides);
}

}  // namespace portent::test
