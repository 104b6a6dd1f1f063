#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "models/description/timing.h"

namespace portent {

struct RegisterAccess {
  std::uint32_t id = 0;  ///< equal where the register is the same
  RegisterFile file = RegisterFile::integer;
  unsigned registers = 1;  ///< more than one for a tuple
};

struct GraphNode {
  std::string text;
  std::string opcode;  ///< of the real instruction that it will become; empty if none
  Timing timing;       ///< `rule` is null if it will become no instruction, or if no rule matches
  std::vector<RegisterAccess> reads;
  std::vector<RegisterAccess> writes;
};

enum class DependenceKind : std::uint8_t { data, anti, output, memory, order };

std::string_view to_string(DependenceKind kind);

/// `to`, `distance` iterations later, issues at least `latency` cycles after `from`.
struct Dependence {
  unsigned from = 0;
  unsigned to = 0;
  DependenceKind kind = DependenceKind::data;
  int latency = 0;
  unsigned distance = 0;
};

/// The instructions of one block with virtual registers, in program order. Edges of distance 0 form no cycle.
struct DependenceGraph {
  std::string name;
  bool is_loop = false;  ///< the block branches to itself
  std::vector<GraphNode> nodes;
  std::vector<Dependence> edges;
};

/// For each node, the cycle at which its operands are ready, within one iteration.
std::vector<int> depths(const DependenceGraph& graph);

/// For each node, the cycles from its issue until all that depends on it in one iteration is done.
std::vector<int> heights(const DependenceGraph& graph);

}  // namespace portent
