#include "sim/execute/qemu/batch_reader.h"

namespace portent {
namespace {

/// Small enough to stay in the host's L1 and L2 caches.
constexpr std::size_t batch_size = 1024;

bool always_branches(const Instruction& instruction) {
  return instruction.control != ControlFlow::none && instruction.control != ControlFlow::conditional &&
         instruction.control != ControlFlow::loop_end && !instruction.predicated;
}

std::uint64_t field(std::uint64_t record, unsigned first_bit, unsigned end_bit) {
  return (record & ((std::uint64_t{1} << end_bit) - 1)) >> first_bit;
}

}  // namespace

BatchReader::BatchReader(Emulation& run, CodeSource& code)
    : BatchReader(run.records(), code, [&run] {
        run.follow_record();
        return run.in_call() ? std::nullopt : std::optional(run.return_address());
      }) {}

void BatchReader::define_block(std::size_t count, std::uint64_t address) {
  Block& block = blocks_.emplace_back(Block{address});
  for (std::size_t i = 0; i < count; ++i) {
    const Instruction& instruction = code_.at(address);
    address += instruction.size;
    block.ops.push_back({.instruction = &instruction,
                         .next_address = address,
                         .taken = always_branches(instruction) && instruction.branch_target == address});
  }
  const std::string_view opcode = block.ops.front().instruction->view.opcode;
  block.execute = count == 1 && (opcode == "EX" || opcode == "EXRL");
}

void BatchReader::leave_for(std::uint64_t address) {
  if (ops_.empty() || ops_.back().next_address == address) return;
  ops_.back().next_address = address;
  ops_.back().taken = true;
}

/// False if the block belongs to the next batch.
bool BatchReader::enter_block(const Block& block) {
  if (block.execute && !ops_.empty() && ops_.back().instruction->address == block.address) {
    block_start_ = ops_.size() - 1;
    return true;
  }
  leave_for(block.address);
  if (ops_.size() >= batch_size) return false;
  block_start_ = ops_.size();
  ops_.insert(ops_.end(), block.ops.begin(), block.ops.end());
  return true;
}

/// QEMU reports a vector access an element at a time, and a copy as alternate loads and stores.
void BatchReader::add_access(std::uint64_t record) {
  const std::size_t index = block_start_ + field(record, portent_access_index, portent_access_address);
  if (index >= ops_.size()) return;
  const MemoryAccess access{.address = record >> portent_access_address,
                            .bytes = 1U << field(record, portent_access_size, portent_access_index),
                            .store = kind_of(record) == portent_record_store};
  std::uint32_t& count = ops_[index].access_count;
  for (std::uint32_t back = 1; back <= 2 && back <= count; ++back) {
    MemoryAccess& earlier = accesses_[accesses_.size() - back];
    if (earlier.store != access.store || earlier.address + earlier.bytes != access.address) continue;
    earlier.bytes += access.bytes;
    return;
  }
  accesses_.push_back(access);
  ++count;
}

void BatchReader::add_probed(std::uint64_t record, std::uint64_t value) {
  const std::size_t index = block_start_ + field(record, portent_access_index, portent_access_address);
  if (index >= ops_.size()) return;
  Executed& op = ops_[index];
  if (kind_of(record) == portent_record_operands) {
    op.instruction = &code_.forms().get(*op.instruction, value);
    return;
  }
  accesses_.push_back({.address = record >> portent_access_address,
                       .bytes = static_cast<std::uint32_t>(value / 2),
                       .store = value % 2 != 0});
  ++op.access_count;
}

std::span<const Executed> BatchReader::finish_batch() {
  const MemoryAccess* next = accesses_.data();
  for (Executed& op : ops_) {
    op.first_access = next;
    next += op.access_count;
  }
  return ops_;
}

std::span<const Executed> BatchReader::read() {
  ops_.clear();
  accesses_.clear();
  for (RecordStream& records = records_; records.more();) {
    const std::uint64_t record = records.peek();
    const PortentRecord kind = kind_of(record);
    if (kind == portent_record_load || kind == portent_record_store) {
      add_access(record);
      records.skip();
    } else if (kind == portent_record_block) {
      if (!enter_block(blocks_.at(value_of(record)))) return finish_batch();
      records.skip();
    } else if (kind == portent_record_span || kind == portent_record_operands) {
      records.skip();
      if (records.more()) add_probed(record, records.take());
    } else if (kind == portent_record_cut) {
      check(value_of(record) < ops_.size(), "a block that is cut has begun");
      ops_.resize(ops_.size() - value_of(record));
      records.skip();
    } else if (kind == portent_record_define) {
      records.skip();
      if (records.more()) define_block(value_of(record), records.take());
    } else if (const std::optional<std::uint64_t> next = other_()) {
      leave_for(*next);
      return finish_batch();
    }
  }
  return {};
}

}  // namespace portent
