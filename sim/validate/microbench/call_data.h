// Writes a workload's buffers and arguments as assembly. Every pointer in them is left to the linker, so that
// the buffers can lie wherever a board has its memories.
#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "sim/execute/workload/inputs.h"
#include "sim/validate/microbench/build_script.h"
#include "sim/validate/microbench/survey.h"

namespace portent {

/// Each function that returns a name adds the thing if it is new.
class CallData {
 public:
  /// The buffers that lie in one memory, at the distances that they have in executed mode.
  struct Group {
    std::string name;  ///< also its label, after `portent_`
    MemoryKind memory = MemoryKind::tcm;
    MemorySpan room;
    std::uint64_t size = 0;
  };

  /// The buffers are loaded with the measured data.
  CallData(const Executable& executable, std::span<const SurveyedBuffer> buffers);

  std::span<const Group> groups() const { return groups_; }
  /// Where a buffer begins, with its padding.
  static std::string label_of(std::size_t buffer);

  /// The least seed that gives a buffer the same bytes as this one does.
  std::size_t first_seed_like(std::size_t buffer, std::size_t seed);

  /// A copy of a buffer, with its padding.
  std::string copy_of(std::size_t buffer, std::size_t seed);
  /// An array of 32-bit numbers, beside the copies.
  std::string table_of(std::span<const std::uint32_t> numbers);
  /// PortentCallers.
  std::string function_caller(std::size_t seed);
  std::string setup_caller(std::size_t seed, std::size_t call);

  /// Adds data.S and inputs.bin, and for Cortex-M says where their sections go.
  void add_to(Bundle& bundle, BenchBuild& build) const;

 private:
  /// The same inputs twice. In the first every buffer is taken to lie at 0, and in the second at an address
  /// that tells its number, so they differ just where they hold pointers.
  struct TaggedInputs {
    CallInputs offsets;
    CallInputs tags;
  };

  const TaggedInputs& inputs(std::size_t seed);
  std::string_view bytes_of(const CallInputs& inputs, std::size_t buffer) const;
  void add_group(Group group);
  std::string data_of(std::string_view offsets, std::string_view tags);
  std::string plain_data(std::string_view bytes);
  std::string caller(const CallFrame& offsets, const CallFrame& tags, std::span<const std::size_t> places,
                     bool clobbers);
  MemorySpan room_for_copies(bool keeps_state) const;

  const Executable& executable_;
  const Workload& workload_;
  Architecture architecture_;
  std::size_t word_;
  std::span<const SurveyedBuffer> buffers_;
  std::vector<Group> groups_;
  std::map<std::size_t, TaggedInputs> inputs_;
  std::map<std::string, std::string> callers_;  ///< their names, by their text
  std::map<std::string, std::string> copies_;   ///< their text, by their names
  std::uint64_t copied_bytes_ = 0;
  std::string buffer_text_;
  std::string binary_;
};

}  // namespace portent
