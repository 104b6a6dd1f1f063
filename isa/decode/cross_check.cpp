#include "isa/decode/cross_check.h"

#include <capstone/capstone.h>
#include <fmt/format.h>
#include <llvm/ADT/StringRef.h>

#include <algorithm>
#include <optional>

#include "isa/arch/architecture.h"
#include "isa/decode/capstone_faults.h"
#include "isa/decode/decoder.h"
#include "isa/registers.h"

namespace portent {
namespace {

struct Opinion {
  unsigned size = 0;
  bool branches = false;
  RegisterSet reads;
  RegisterSet writes;
};

class Capstone {
 public:
  explicit Capstone(Architecture architecture) : dialect_(info_of(architecture).decoding.capstone) {
    check(cs_open(dialect_.architecture, dialect_.mode, &handle_) == CS_ERR_OK, "Capstone opens");
    cs_option(handle_, CS_OPT_DETAIL, CS_OPT_ON);
  }
  Capstone(const Capstone&) = delete;
  Capstone& operator=(const Capstone&) = delete;
  ~Capstone() { cs_close(&handle_); }

  std::optional<Opinion> decode(const Instruction& instruction) const {
    const std::string opener = block_opener(instruction);
    // Zeros follow, so that Capstone is free to find a longer instruction.
    const std::string bytes = opener + instruction.bytes + std::string(4, '\0');
    const std::size_t wanted = opener.empty() ? 1 : 2;
    cs_insn* decoded = nullptr;
    const std::size_t count = cs_disasm(handle_, llvm::StringRef(bytes).bytes_begin(), bytes.size(),
                                        instruction.address - opener.size(), wanted, &decoded);
    std::optional<Opinion> opinion;
    if (count == wanted && (dialect_.lacks_uses == nullptr || !dialect_.lacks_uses(decoded[count - 1])))
      opinion = opinion_of(decoded[count - 1]);
    if (count != 0) cs_free(decoded, count);
    return opinion;
  }

 private:
  Opinion opinion_of(const cs_insn& decoded) const {
    Opinion opinion{decoded.size};
    for (const unsigned group : {CS_GRP_JUMP, CS_GRP_CALL, CS_GRP_RET})
      opinion.branches |= cs_insn_group(handle_, &decoded, group);
    if (dialect_.operands != nullptr) {
      for (const unsigned reg : dialect_.operands(decoded)) add(opinion.reads, reg);
      return opinion;
    }
    cs_regs reads{};
    cs_regs writes{};
    std::uint8_t read_count = 0;
    std::uint8_t write_count = 0;
    cs_regs_access(handle_, &decoded, reads, &read_count, writes, &write_count);
    for (const unsigned reg : std::span(reads, read_count)) add(opinion.reads, reg);
    for (const unsigned reg : std::span(writes, write_count)) {
      add(opinion.writes, reg);
      opinion.branches |= reg != 0 && reg == dialect_.program_counter;
    }
    return opinion;
  }

  void add(RegisterSet& set, unsigned reg) const {
    if (reg != 0) dialect_.add(set, handle_, reg);
  }

  const CapstoneDialect& dialect_;
  csh handle_ = 0;
};

RegisterSet set_of(const std::vector<RegisterUse>& uses, bool named_only) {
  RegisterSet set;
  for (const RegisterUse& use : uses) {
    if (!named_only || use.operand != implicit_operand) set.set(use.id);
  }
  return set;
}

std::string names_in(const RegisterSet& set, Architecture architecture) {
  std::string names;
  for (RegisterId id = 0; id < max_registers; ++id) {
    if (set[id]) names += " " + register_name(architecture, id);
  }
  return names.empty() ? " none" : names;
}

void compare(const Instruction& ours, const Opinion& theirs, Architecture architecture,
             std::vector<Disagreement>& found) {
  using Aspect = Difference::Aspect;
  const auto report = [&](const Difference& difference, const std::string& text) {
    found.push_back({&ours, text, std::string(known_capstone_fault(architecture, ours, difference))});
  };
  const auto compare_sets = [&](Aspect aspect, std::string_view what, const RegisterSet& our_set,
                                const RegisterSet& their_set) {
    if (our_set == their_set) return;
    report({aspect, our_set & ~their_set, their_set & ~our_set, theirs.reads | theirs.writes},
           fmt::format("{}: ours{}, Capstone's{}", what, names_in(our_set, architecture),
                       names_in(their_set, architecture)));
  };
  if (ours.size != theirs.size)
    report({Aspect::length}, fmt::format("length: ours {}, Capstone's {}", ours.size, theirs.size));
  if ((ours.control != ControlFlow::none) != theirs.branches) {
    report({Aspect::control_flow},
           fmt::format("control flow: only {} sees a branch", theirs.branches ? "Capstone" : "Portent"));
  }
  if (info_of(architecture).decoding.capstone.operands != nullptr) {
    compare_sets(Aspect::registers, "registers", set_of(ours.reads, true) | set_of(ours.writes, true),
                 theirs.reads);
  } else {
    compare_sets(Aspect::reads, "reads", set_of(ours.reads, false), theirs.reads);
    compare_sets(Aspect::writes, "writes", set_of(ours.writes, false), theirs.writes);
  }
}

}  // namespace

bool CrossCheck::passed() const {
  return std::ranges::none_of(disagreements,
                              [](const Disagreement& found) { return found.explanation.empty(); });
}

CrossCheck cross_check(std::span<const Instruction> instructions, const Target& target) {
  const Capstone capstone(target.architecture);
  CrossCheck result;
  for (const Instruction& instruction : instructions) {
    const std::optional<Opinion> opinion = capstone.decode(instruction);
    const std::size_t before = result.disagreements.size();
    if (opinion) compare(instruction, *opinion, target.architecture, result.disagreements);
    if (result.disagreements.size() == before) ++(opinion ? result.agreed : result.unknown_to_capstone);
  }
  return result;
}

}  // namespace portent
