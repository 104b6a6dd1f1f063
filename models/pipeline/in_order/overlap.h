#pragma once

#include "models/pipeline/in_order/edge.h"
#include "models/pipeline/in_order/timed_instruction.h"

namespace portent::in_order {

/// The cases in which an instruction may not start during a vector's last tick, though its pipe is free.
class Overlap {
 public:
  explicit Overlap(const InOrderOverlap& shape) : shape_(shape) {}

  /// Whether it must wait for the vector pipes to empty.
  bool excludes(const TimedInstruction& timed) const {
    return timed.kind == excluded_ || !timed.traits.overlaps;
  }

  PortMask vector_pipes() const { return shape_.vector_pipes; }

  void note(const TimedInstruction& timed, Cycle issue) {
    if (timed.kind == Kind::loop_end) [[unlikely]] {
      if (!shape_.scalar_across_loop_end && is_vector(last_)) excluded_ = Kind::scalar;
    } else if (!shape_.load_store_parity) {
      excluded_ = Kind::none;
    } else {
      count_run(timed.kind, issue);
    }
    last_ = timed.kind;
  }

 private:
  /// A run starts in step if the arithmetic before it overlapped, and afresh at a repeated load or store.
  void count_run(Kind kind, Cycle issue) {
    if (kind == Kind::scalar) {
      if (excluded_ == Kind::scalar) excluded_ = Kind::none;
      return;
    }
    const bool arithmetic = kind == Kind::vector_arithmetic;
    odd_ = arithmetic ? issue != last_vector_issue_ + 1 : kind == last_vector_ || !odd_;
    const bool alternates = !arithmetic && kind != last_vector_ && last_vector_ != Kind::vector_arithmetic;
    excluded_ = alternates && odd_ ? Kind::vector_arithmetic : Kind::none;
    last_vector_ = kind;
    last_vector_issue_ = issue;
  }

  InOrderOverlap shape_;
  Kind excluded_ = Kind::none;
  Kind last_ = Kind::none;
  Kind last_vector_ = Kind::vector_arithmetic;
  Cycle last_vector_issue_ = long_ago;
  bool odd_ = false;
};

}  // namespace portent::in_order
