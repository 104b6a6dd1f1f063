#pragma once

// What `tune` knows of a loop, so that it tries only the decisions that can change it.

#include "sim/codegen/decisions/decisions.h"

namespace portent {

struct LoopSite;

/// Of a source loop as it reaches the vectoriser.
struct SourceLoopTraits {
  unsigned narrowest_bits = 32;  ///< of the data that it loads, stores or accumulates
  unsigned widest_bits = 32;
  bool accumulates = false;
  bool has_conditions = false;  ///< branches or selects
  bool has_invariant_accesses = false;
  bool has_channels = false;  ///< it loads one of four interleaved bytes or halfwords
  bool may_jam = false;
  bool may_vectorize_outer = false;
  bool has_neon = false;
  bool has_sve = false;
  bool has_sve2 = false;
  bool has_lane_masks = false;

  // These are known once it has been optimised.
  bool may_vectorize = false;
  bool interleaved = false;
};

SourceLoopTraits traits_of(const LoopSite& site);

/// Of the main loop that a source loop became. All are 0 or false for a function's straight code.
struct LoopFacts {
  SourceLoopTraits traits;
  VectorWidth width;
  unsigned unroll = 1;
  unsigned outer_iterations = 1;
  unsigned elements_per_iteration = 1;
  unsigned instructions = 0;
  unsigned spills = 0;
  bool tail_predicated = false;
  unsigned ii = 0;  ///< 0 unless it is pipelined
  unsigned kernel_unroll = 1;

  double instructions_per_copy() const { return static_cast<double>(instructions) / unroll / kernel_unroll; }
  double elements_per_copy() const {
    return static_cast<double>(elements_per_iteration) / outer_iterations / unroll / kernel_unroll;
  }
};

}  // namespace portent
