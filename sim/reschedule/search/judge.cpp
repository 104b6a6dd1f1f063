#include "sim/reschedule/search/judge.h"

#include <algorithm>

namespace portent::resched {
namespace {

constexpr std::size_t most_remembered = 20'000;
constexpr std::uint64_t code_address = 0x1000;
constexpr std::uint64_t stream_spacing = 0x0100'0000 + 17 * 64;

}  // namespace

Judge::Judge(const Body& body, const CoreDescription& core) : body_(body), core_(core) {
  accesses_.reserve(body.accesses.size());
}

Instruction& Judge::renamed(const BodyInstruction& instruction, const Arrangement& arrangement) {
  const auto shift_of = [&](std::size_t operand) -> unsigned {
    return operand < instruction.webs.size() && instruction.webs[operand] != absent
               ? arrangement.shifts[instruction.webs[operand]]
               : 0;
  };
  auto key = reinterpret_cast<std::uintptr_t>(&instruction);
  for (std::size_t operand = 0; operand < instruction.webs.size(); ++operand)
    key = key * 0x9e37'79b9'7f4a'7c15 + shift_of(operand);
  Instruction*& known = known_[key];
  if (known != nullptr) return *known;
  const Instruction& source = *instruction.source;
  known = &instructions_.emplace_back(Instruction{.view = source.view,
                                                  .reads = source.reads,
                                                  .writes = source.writes,
                                                  .branch_target = code_address,
                                                  .index = static_cast<std::uint32_t>(instructions_.size()),
                                                  .size = source.size,
                                                  .control = source.control,
                                                  .loads = source.loads,
                                                  .stores = source.stores,
                                                  .predicated = source.predicated});
  for (auto* uses : {&known->reads, &known->writes}) {
    for (RegisterUse& use : *uses) use.id = shifted_unit(use.id, shift_of(use.operand));
  }
  for (std::size_t operand = 0; operand < known->view.operands.size(); ++operand) {
    OperandView& view = known->view.operands[operand];
    if (shift_of(operand) != 0 && view.kind == OperandView::Kind::reg)
      view.value = shifted_unit(view.value, shift_of(operand));
  }
  return *known;
}

void Judge::load(const Arrangement& arrangement, int first, int last) {
  if (!pipeline_ || instructions_.size() > most_remembered) {
    pipeline_ = make_pipeline({core_, *this, true});
    known_.clear();
    instructions_.clear();
  }
  pass_.clear();
  accesses_.clear();
  strides_.clear();
  // Fresh addresses, so that no load meets a store of the last arrangement, at the same alignment each time.
  passes_ = (passes_ + 127) / 64 * 64 % 8192;
  std::uint64_t address = code_address;
  for (int line = first; line < last; ++line) {
    const unsigned op = arrangement.order[line];
    for (const BodyInstruction& each : body_.ops[op].instructions) {
      Instruction& instruction = renamed(each, arrangement);
      instruction.address = address;
      address += instruction.size;
      const bool loops = body_.is_branch(op) && first == 0;
      Executed& executed = pass_.emplace_back(Executed{&instruction, accesses_.data() + accesses_.size(),
                                                       loops ? code_address : address, 0, loops});
      if (each.access == absent) continue;
      const BodyAccess& access = body_.accesses[each.access];
      const AddressStream& stream = body_.streams[access.stream];
      const std::int64_t stride = stream.regular ? stream.stride * body_.shape.unroll : 65 * 64;
      const std::uint32_t bytes = instruction.view.memory_bytes;
      const std::int64_t share = access.bytes > bytes ? (instruction.view.opcode[8] - '0') * bytes : 0;
      accesses_.push_back({(access.stream % 64 + 8) * stream_spacing + access.offset + share +
                               (passes_ - arrangement.stage(op)) * stride,
                           bytes, access.stores});
      strides_.push_back(stride);
      executed.access_count = 1;
    }
  }
}

void Judge::run_pass(std::span<Event> events) {
  pipeline_->run(pass_, events);
  for (std::size_t index = 0; index < accesses_.size(); ++index) accesses_[index].address += strides_[index];
  ++passes_;
}

double Judge::cycles_per_pass(const Arrangement& arrangement, int instructions) {
  load(arrangement, 0, body_.size());
  // An even number, as banks and pairing often alternate.
  const int passes = std::max(1, instructions / body_.size() / 2) * 2;
  for (int pass = 0; pass < passes / 2; ++pass) run_pass();
  const Cycle start = pipeline_->now();
  for (int pass = 0; pass < passes; ++pass) run_pass();
  return static_cast<double>(pipeline_->now() - start) / passes;
}

double Judge::cycles_of_lines(const Arrangement& arrangement, int first, int last) {
  load(arrangement, first, last);
  pipeline_->drain();
  const Cycle start = pipeline_->now();
  run_pass();
  return static_cast<double>(pipeline_->now() - start);
}

std::vector<Cycle> Judge::issue_cycles(const Arrangement& arrangement) {
  pipeline_.reset();
  load(arrangement, 0, body_.size());
  for (int pass = 0; body_.part->is_loop && pass < 2 + 2000 / body_.size(); ++pass) run_pass();
  std::vector<Event> events(pass_.size());
  run_pass(events);
  std::vector<Cycle> cycles;
  std::size_t event = 0;
  for (const unsigned op : arrangement.order) {
    cycles.push_back(events[event].at(Stage::issued).cycle);
    event += body_.ops[op].instructions.size();
  }
  const Cycle first = std::ranges::min(cycles);
  for (Cycle& cycle : cycles) cycle -= first;
  return cycles;
}

}  // namespace portent::resched
