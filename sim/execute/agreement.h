#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "isa/target.h"
#include "sim/execute/inputs.h"
#include "sim/execute/workload.h"

namespace portent {

/// Whether the flags let the compiler reassociate, contract or approximate floating-point arithmetic.
bool relaxes_floating_point(const Workload& workload);

/// Decides whether two versions of a function gave the same answer.
class Agreement {
 public:
  Agreement(const Workload& workload, Architecture architecture, bool relaxed);

  /// The first guard byte that a call changed. `outcome` is what HarnessPlan::add_recorded_call records.
  std::optional<std::string> overrun(const CallInputs& inputs, std::string_view outcome) const;

  /// The first overrun, or difference in the return value or a buffer.
  std::optional<std::string> difference(const CallInputs& inputs, std::string_view expected,
                                        std::string_view actual) const;

  /// The first line on which two outputs of a driver differ, by more than the tolerance where it is a number.
  std::optional<std::string> difference_in_text(std::string_view expected, std::string_view actual) const;

 private:
  bool near(ElementType type, double expected, double actual, double scale) const;
  bool agree(ElementType type, std::uint64_t expected, std::uint64_t actual, double scale) const;
  bool lines_agree(std::string_view expected, std::string_view actual) const;
  double mean_magnitude(const PlacedBuffer& buffer, std::string_view memory) const;
  double input_scale(const CallInputs& inputs) const;
  std::uint64_t element(const PlacedBuffer& buffer, std::string_view memory, std::uint64_t index) const;

  const Workload& workload_;
  Architecture architecture_;
  bool exact_;
};

}  // namespace portent
