#pragma once

#include <memory>
#include <vector>

#include "isa/instruction.h"

namespace portent {

/// What a pipeline works out once for each static instruction of a trace. Records never move.
template <typename Record>
class PerInstruction {
 public:
  /// `make(instruction)` returns the record, and is called on first sight only.
  template <typename Make>
  Record& get(const Instruction& instruction, const Make& make) {
    if (instruction.index < records_.size() && records_[instruction.index]) [[likely]] {
      return *records_[instruction.index];
    }
    return add(instruction, make);
  }

 private:
  template <typename Make>
  [[gnu::noinline]] Record& add(const Instruction& instruction, const Make& make) {
    if (instruction.index >= records_.size()) records_.resize(instruction.index + 1);
    records_[instruction.index] = std::make_unique<Record>(make(instruction));
    return *records_[instruction.index];
  }

  std::vector<std::unique_ptr<Record>> records_;
};

}  // namespace portent
