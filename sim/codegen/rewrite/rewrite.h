#pragma once

#include <optional>

#include "isa/target.h"
#include "sim/codegen/decisions.h"

namespace llvm {
class Loop;
class ScalarEvolution;
}  // namespace llvm

namespace portent {

/// The width at which a scalar loop must be vectorised for the rewrites that were asked for to suit it.
inline std::optional<VectorWidth> implied_width(llvm::Loop&, llvm::ScalarEvolution&, const Decisions&,
                                                const Target&) {
  return std::nullopt;
}

}  // namespace portent
