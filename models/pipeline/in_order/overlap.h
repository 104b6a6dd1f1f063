#pragma once

#include "models/pipeline/in_order/edge.h"
#include "models/pipeline/in_order/timed_instruction.h"

namespace portent::in_order {

/// The cases in which an instruction may not start during a vector's last tick, though its pipe is free.
class Overlap {
 public:
  explicit Overlap(const InOrderOverlap& shape) : shape_(shape) {}

  /// The pipes that must be empty before it issues.
  PortMask excluded(const Instruction& instruction, const TimedInstruction& timed) const {
    const bool after_loop_end = vector_ended_loop_ && !timed.vector;
    const bool out_of_step = out_of_step_ && timed.vector && kind_of(instruction) == Kind::arithmetic;
    return !timed.traits.overlaps || after_loop_end || out_of_step ? shape_.vector_pipes : 0;
  }

  void note(const Instruction& instruction, const TimedInstruction& timed, Cycle issue) {
    vector_ended_loop_ =
        !shape_.scalar_across_loop_end && after_vector_ && instruction.control == ControlFlow::loop_end;
    after_vector_ = timed.vector;
    if (timed.vector && shape_.load_store_parity) count_run(kind_of(instruction), issue);
  }

 private:
  enum class Kind : std::uint8_t { arithmetic, load, store };

  static Kind kind_of(const Instruction& instruction) {
    return instruction.loads ? Kind::load : instruction.stores ? Kind::store : Kind::arithmetic;
  }

  /// A run starts in step if the arithmetic before it overlapped, and afresh at a repeated load or store.
  void count_run(Kind kind, Cycle issue) {
    if (kind == Kind::arithmetic) {
      odd_ = issue != last_issue_ + 1;
      out_of_step_ = false;
    } else {
      odd_ = kind == last_kind_ || !odd_;
      out_of_step_ = odd_ && kind != last_kind_ && last_kind_ != Kind::arithmetic;
    }
    last_kind_ = kind;
    last_issue_ = issue;
  }

  InOrderOverlap shape_;
  bool after_vector_ = false;
  bool vector_ended_loop_ = false;
  Kind last_kind_ = Kind::arithmetic;
  Cycle last_issue_ = long_ago;
  bool odd_ = false;
  bool out_of_step_ = false;
};

}  // namespace portent::in_order
