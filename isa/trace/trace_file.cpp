#include "isa/trace/trace_file.h"

#include <fmt/format.h>

#include <algorithm>
#include <deque>
#include <utility>
#include <vector>

#include "isa/arch/architecture.h"
#include "isa/decode/decoder.h"
#include "isa/decode/instruction_forms.h"
#include "isa/program.h"
#include "isa/trace/trace_chunks.h"

namespace portent {
namespace {

// These numbers are the stored format, which docs/inputs.md describes. Version 2 added `repeats_call`,
// `forgets_branches` and `has_operands`.
enum Record : std::uint8_t { end_record, instruction_record, batch_record };
enum BatchFlag : std::uint8_t { is_measured = 1, starts_call = 2, repeats_call = 4, forgets_branches = 8 };
enum StepFlag : std::uint8_t {
  taken = 1,
  new_successor = 2,
  new_destination = 4,
  new_shape = 8,
  new_strides = 16,
  has_operands = 32
};

constexpr std::size_t most_batch_ops = 4096;
constexpr std::size_t most_accesses = 1024;
constexpr std::uint64_t most_access_bytes = 1 << 25;
constexpr std::size_t most_warnings = 1024;

/// What an instruction did last time. Writer and reader both expect the same again, so a loop costs a
/// zero byte for each instruction, which compresses to almost nothing.
struct History {
  struct Stream {
    MemoryAccess last;
    std::uint64_t stride = 0;
  };

  std::uint32_t successor = 0;
  std::uint64_t taken_destination = 0;
  std::vector<Stream> streams;

  std::uint64_t expected_destination(const Executed& op) const {
    return op.taken ? taken_destination : op.instruction->address + op.instruction->size;
  }
};

class Recorder {
 public:
  Recorder(const std::filesystem::path& path, const Target& target, const TraceInfo& info, bool idealised)
      : out_(path) {
    out_.text(to_string(target.architecture));
    out_.number(target.vector_bits);
    out_.text(info.name);
    out_.number(info.work ? *info.work + 1 : 0);
    out_.number(idealised ? 1 : 0);
  }

  void add(const Batch& batch) {
    for (std::size_t at = 0; at < batch.ops.size(); at += most_batch_ops) {
      const auto ops = batch.ops.subspan(at, std::min(most_batch_ops, batch.ops.size() - at));
      for (const Executed& op : ops) define(*op.instruction);
      out_.number(batch_record);
      const unsigned opening = (batch.starts_call ? starts_call : 0) |
                               (batch.repeats_call ? repeats_call : 0) |
                               (batch.forgets_branches ? forgets_branches : 0);
      out_.number((batch.measured ? is_measured : 0) | (at == 0 ? opening : 0));
      out_.number(ops.size());
      for (const Executed& op : ops) add(op);
    }
  }

  void finish(std::vector<std::string> warnings) {
    warnings.resize(std::min(warnings.size(), most_warnings));
    out_.number(end_record);
    out_.number(warnings.size());
    for (const std::string& warning : warnings) out_.text(warning);
    out_.commit();
  }

 private:
  static constexpr std::uint32_t undefined = ~std::uint32_t{0};

  void define(const Instruction& instruction) {
    if (instruction.index >= numbers_.size()) numbers_.resize(instruction.index + std::size_t{1}, undefined);
    if (numbers_[instruction.index] != undefined) return;
    numbers_[instruction.index] = static_cast<std::uint32_t>(histories_.size());
    histories_.emplace_back();
    out_.number(instruction_record);
    out_.number(instruction.address);
    out_.text(block_opener(instruction));
    out_.text(instruction.bytes);
    out_.number(instruction.branch_target);
    out_.text(instruction.text);
    out_.text(instruction.function);
    out_.text(instruction.location.file);
    out_.number(instruction.location.line);
  }

  static unsigned access_flags(const Executed& op, const History& history) {
    if (op.access_count != history.streams.size()) return new_shape | new_strides;
    unsigned flags = 0;
    for (std::size_t n = 0; n < op.access_count; ++n) {
      const auto& [last, stride] = history.streams[n];
      const MemoryAccess& access = op.first_access[n];
      if (access.bytes != last.bytes || access.store != last.store) flags |= new_shape;
      if (access.address != last.address + stride) flags |= new_strides;
    }
    return flags;
  }

  void add(const Executed& op) {
    if (op.access_count > most_accesses) {
      throw Error(op.instruction->location,
                  fmt::format("'{}' makes more than the {} accesses that a trace can hold",
                              op.instruction->text, most_accesses));
    }
    const std::uint32_t number = numbers_[op.instruction->index];
    History& history = histories_[number];
    const unsigned flags = (op.taken ? taken : 0) |
                           (histories_[previous_].successor != number ? new_successor : 0) |
                           (op.next_address != history.expected_destination(op) ? new_destination : 0) |
                           (op.instruction->form != 0 ? has_operands : 0) | access_flags(op, history);
    out_.number(flags);
    if ((flags & new_successor) != 0) out_.number(number);
    if ((flags & new_destination) != 0) out_.difference(op.next_address, op.instruction->address);
    if ((flags & has_operands) != 0) out_.number(op.instruction->operand_summary);
    if ((flags & new_shape) != 0) out_.number(op.access_count);
    histories_[std::exchange(previous_, number)].successor = number;
    if (op.taken) history.taken_destination = op.next_address;

    history.streams.resize(op.access_count);
    for (std::size_t n = 0; n < op.access_count; ++n) {
      const MemoryAccess& access = op.first_access[n];
      History::Stream& stream = history.streams[n];
      if ((flags & new_shape) != 0) out_.number((std::uint64_t{access.bytes} * 2) + (access.store ? 1 : 0));
      if ((flags & new_strides) != 0) out_.difference(access.address, stream.last.address);
      stream = {access, access.address - stream.last.address};
    }
  }

  ChunkWriter out_;
  std::vector<std::uint32_t> numbers_;  ///< in the file, by Instruction::index
  std::vector<History> histories_;
  std::uint32_t previous_ = 0;
};

class Replay final : public Trace {
 public:
  /// Unless it `decodes`, its instructions are blank, and it serves only to check the file.
  Replay(const std::filesystem::path& path, const Target& target, bool decodes = true)
      : path_(path), in_(path), target_(target), decoder_(target), forms_(target), decodes_(decodes) {
    const std::string architecture = in_.text();
    if (architecture != to_string(target.architecture)) {
      throw Error({in_.name()},
                  fmt::format("a trace of {} code, but {} runs {}; choose another core with --core",
                              architecture, target.name, to_string(target.architecture)));
    }
    vector_bits_ = in_.number();
    info_.name = in_.text();
    if (const std::uint64_t work = in_.number()) info_.work = work - 1;
    idealised_ = in_.number(1) != 0;
    if (info_of(target).registers.scalable && vector_bits_ != target.vector_bits) {
      Target fixed_length = target;
      fixed_length.features.emplace_back("-sve");
      without_sve_.emplace(fixed_length);
    }
  }

  Batch next() override {
    while (!ended_) {
      const std::uint64_t record = in_.number(batch_record);
      if (record == batch_record) return read_batch();
      if (record == instruction_record) read_instruction();
      if (record == end_record) read_end();
    }
    return {};
  }

  bool idealised() const override { return idealised_; }
  std::vector<std::string> warnings() const override { return warnings_; }
  const TraceInfo& info() const { return info_; }

 private:
  Instruction decode(const std::string& opener, const std::string& bytes, std::uint64_t address) {
    if (!decodes_) return {.address = address, .size = static_cast<std::uint8_t>(bytes.size())};
    // Decoding nothing at another address closes any block that the last definition opened.
    decoder_.try_decode("", address + 1);
    if (!opener.empty()) decoder_.try_decode(opener, address - opener.size());
    std::optional<Instruction> instruction = decoder_.try_decode(bytes, address);
    if (!instruction) throw Error({in_.name()}, decoder_.explain_failure(bytes));
    if (without_sve_ && !without_sve_->try_decode(bytes, address)) {
      throw Error({in_.name()},
                  fmt::format("'{}' was recorded with a vector length of {} bits, but {} has {}; record the "
                              "trace again for that core",
                              instruction->text, vector_bits_, target_.name, target_.vector_bits));
    }
    return std::move(*instruction);
  }

  void read_instruction() {
    if (instructions_.size() == max_program_instructions)
      throw Error({in_.name()},
                  fmt::format("it defines more than the limit of {} instructions", max_program_instructions));
    // So that a trace past the limit is refused before all of them are decoded.
    if (decodes_ && instructions_.size() == max_program_instructions / 20 &&
        std::filesystem::is_regular_file(path_)) {
      for (Replay ahead(path_, target_, false); !ahead.next().ops.empty();) {
      }
    }
    const std::uint64_t address = in_.number();
    const std::string opener = in_.text();
    Instruction& instruction = instructions_.emplace_back(decode(opener, in_.text(), address));
    instruction.index = static_cast<std::uint32_t>(histories_.size());
    instruction.branch_target = in_.number();
    instruction.text = in_.text();
    instruction.function = in_.text();
    instruction.location.file = in_.text();
    instruction.location.line = static_cast<unsigned>(in_.number(~0U));
    histories_.emplace_back();
  }

  void read_end() {
    warnings_.resize(in_.number(most_warnings));
    for (std::string& warning : warnings_) warning = in_.text();
    in_.expect_end();
    ended_ = true;
  }

  Batch read_batch() {
    const std::uint64_t flags = in_.number((2 * forgets_branches) - 1);
    ops_.resize(in_.number(most_batch_ops));
    if (ops_.empty() || instructions_.empty()) in_.fail("a batch is empty");
    accesses_.clear();
    for (Executed& op : ops_) read_step(op);
    const MemoryAccess* access = accesses_.data();
    for (Executed& op : ops_) op.first_access = std::exchange(access, access + op.access_count);
    return {ops_, (flags & is_measured) != 0, (flags & starts_call) != 0, (flags & repeats_call) != 0,
            (flags & forgets_branches) != 0};
  }

  void read_step(Executed& op) {
    const std::uint64_t flags = in_.number((2 * has_operands) - 1);
    std::uint32_t& number = histories_[previous_].successor;
    if ((flags & new_successor) != 0) number = static_cast<std::uint32_t>(in_.number(histories_.size() - 1));
    previous_ = number;
    History& history = histories_[number];
    op.instruction = &instructions_[number];
    op.taken = (flags & taken) != 0;
    op.next_address = (flags & new_destination) != 0 ? in_.difference(op.instruction->address)
                                                     : history.expected_destination(op);
    if (op.taken) history.taken_destination = op.next_address;
    if ((flags & has_operands) != 0) {
      const std::uint64_t operands = in_.number();
      if (decodes_) op.instruction = &forms_.get(*op.instruction, operands);
    }

    if ((flags & new_shape) != 0) history.streams.resize(in_.number(most_accesses));
    op.access_count = static_cast<std::uint32_t>(history.streams.size());
    for (auto& [last, stride] : history.streams) {
      if ((flags & new_shape) != 0) {
        const std::uint64_t shape = in_.number(2 * most_access_bytes);
        last = {last.address, static_cast<std::uint32_t>(shape / 2), shape % 2 != 0};
      }
      if ((flags & new_strides) != 0) stride = in_.difference(last.address) - last.address;
      last.address += stride;
      accesses_.push_back(last);
    }
  }

  std::filesystem::path path_;
  ChunkReader in_;
  Target target_;
  Decoder decoder_;
  InstructionForms forms_;
  bool decodes_;
  std::optional<Decoder> without_sve_;  ///< where the vector lengths differ, to tell what depends on them
  std::uint64_t vector_bits_ = 0;
  TraceInfo info_;
  bool idealised_ = false;
  bool ended_ = false;
  std::vector<std::string> warnings_;
  std::deque<Instruction> instructions_;
  std::vector<History> histories_;
  std::uint32_t previous_ = 0;
  std::vector<Executed> ops_;
  std::vector<MemoryAccess> accesses_;
};

}  // namespace

std::uint64_t write_trace_file(const std::filesystem::path& path, Trace& trace, const Target& target,
                               const TraceInfo& info) {
  Recorder recorder(path, target, info, trace.idealised());
  std::uint64_t executed = 0;
  for (Batch batch = trace.next(); !batch.ops.empty(); batch = trace.next()) {
    recorder.add(batch);
    executed += batch.ops.size();
  }
  recorder.finish(trace.warnings());
  return executed;
}

RecordedTrace open_trace_file(const std::filesystem::path& path, const Target& target) {
  auto replay = std::make_unique<Replay>(path, target);
  return {replay->info(), std::move(replay)};
}

}  // namespace portent
