#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "isa/support/expression.h"
#include "models/description/timing.h"

namespace portent {

struct GroupedTraits;
struct InOrderTraits;
struct OutOfOrderTraits;

enum class SourceKind : std::uint8_t { measured, vendor, compiler, fitted, estimate };
inline constexpr std::size_t source_kind_count = 5;

std::string_view to_string(SourceKind kind);

/// Where a figure comes from.
struct Source {
  SourceKind kind = SourceKind::estimate;
  std::string citation;
};

/// Glob patterns over LLVM's opcode names: `*`, `?`, `[a-z]` and `{a,b}`.
class OpcodePatterns {
 public:
  OpcodePatterns() = default;
  OpcodePatterns(std::vector<std::string> patterns, const SourceLocation& location);

  bool matches(std::string_view opcode) const;
  bool pattern_matches(std::size_t index, std::string_view opcode) const;
  const std::vector<std::string>& patterns() const { return patterns_; }

 private:
  struct Compiled;
  std::vector<std::string> patterns_;
  std::shared_ptr<const Compiled> compiled_;
};

/// The timing of one instruction group. The first rule that matches an instruction times it.
struct Rule {
  struct MicroOpFormula {
    MicroOp micro_op;
    Expression hold{1};
  };
  struct ResultFormula {
    OperandSelector operand;
    Expression latency;
  };

  std::string name;
  SourceLocation location;
  Source source;
  OpcodePatterns opcodes;
  std::optional<Expression> when;
  std::string operation_class;  ///< what hardware counters count it as

  std::vector<MicroOpFormula> micro_ops;
  Expression latency{1};
  Expression slots{1};
  std::vector<ResultFormula> results;
  std::vector<ReadTiming> reads;
  std::uint8_t region = 0;
  bool breaks_dependence = false;  ///< a zero idiom: it waits for no operand
  bool serializing = false;        ///< it waits for everything before it, and holds back everything after

  /// What only one kind of pipeline needs to know; set for each section that the description has.
  std::shared_ptr<const OutOfOrderTraits> out_of_order;
  std::shared_ptr<const GroupedTraits> grouped;
  std::shared_ptr<const InOrderTraits> in_order;
};

}  // namespace portent
