#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "sim/execute/executable.h"

namespace portent {

struct Verdict {
  bool passed = false;
  std::string failure;              ///< "with n=17, out[16] is 0 but should be 3.5"
  std::vector<std::int64_t> sizes;  ///< the values of the size param that were run
};

/// 0, 1 and either side of one and two times `elements`, which is width x unroll x stages.
std::vector<std::int64_t> sizes_around(std::int64_t elements);

/// Runs versions of a function beside a reference and compares the return value, every buffer and the guard
/// bytes around them, or a driver's output. Floats agree exactly unless the workload gives a tolerance or its
/// flags allow reassociation or contraction. It holds no file or process, so forked workers may use it.
class Verifier {
 public:
  /// Runs the reference at the workload's size and at these values of Workload::size_param. Throws if it
  /// fails at the workload's size; another size that it cannot run is left out.
  explicit Verifier(Executable reference, std::span<const std::int64_t> sizes = {});
  Verifier(Verifier&&) noexcept;
  Verifier& operator=(Verifier&&) noexcept;
  ~Verifier();

  /// One QEMU run, on the reference's inputs, at every size given so far and at `more_sizes`. A size not seen
  /// before costs a run of the reference. A variant that crashes or never returns fails; it does not throw.
  Verdict verify(const Executable& variant, std::span<const std::int64_t> more_sizes = {});

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace portent
