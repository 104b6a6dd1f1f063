// A listing, and assembly without its directives, give a function and a label inside one the same form.

#include <algorithm>
#include <set>

#include "isa/arch/names.h"
#include "isa/loops/loop_finder.h"
#include "isa/program/code_image.h"
#include "isa/program/function_names.h"

namespace portent {
namespace {

using CodeSpan = std::span<const Instruction>;

/// lld fills the gaps in Thumb code with 0xd4.
bool is_padding(const Instruction& instruction) {
  return is_any(instruction.text, "nop*") || instruction.bytes == "\x07\x07" ||
         instruction.bytes == "\xd4\xd4" || instruction.bytes.find_first_not_of('\0') == std::string::npos;
}

CodeSpan without_padding(CodeSpan code) {
  while (!code.empty() && is_padding(code.back())) code = code.first(code.size() - 1);
  return code;
}

bool runs_into(CodeSpan before, std::uint64_t address) {
  if (before.empty() || before.back().address + before.back().size != address) return false;
  before = without_padding(before);
  if (before.empty()) return true;
  return falls_through(before.back()) && !is_call(before.back()) && !before.back().view.opcode.empty() &&
         !is_any(before.back().view.opcode, "BRK HLT *UDF tBKPT tTRAP");
}

bool is_conditional_branch(const Instruction& instruction) {
  return instruction.control != ControlFlow::none && !is_call(instruction) && falls_through(instruction) &&
         !is_padding(instruction);
}

}  // namespace

void infer_functions(Program& program) {
  const CodeSpan code = program.instructions;
  const auto between = [&](std::uint64_t begin, std::uint64_t end) {
    const auto at = [&](std::uint64_t address) {
      return std::ranges::lower_bound(code, address, {}, &Instruction::address);
    };
    return CodeSpan(at(begin), at(end));
  };
  std::set<std::uint64_t> called;
  std::set<std::uint64_t> branched_to;
  std::map<std::uint64_t, std::uint64_t> last_forward_branch;
  for (const Instruction& instruction : code) {
    if (is_call(instruction)) called.insert(instruction.branch_target);
    // A compiler gives a tail call the long form.
    if (is_call(instruction) || instruction.control == ControlFlow::none || is_padding(instruction) ||
        is_any(instruction.view.opcode, "t2B t2Bcc JG* BRCL*"))
      continue;
    branched_to.insert(instruction.branch_target);
    if (is_conditional_branch(instruction) && instruction.branch_target > instruction.address)
      last_forward_branch[instruction.branch_target] = instruction.address;
  }

  std::vector<Symbol*> named;
  for (Symbol& symbol : program.symbols) {
    if (symbol.function || !is_local_label(symbol.name)) named.push_back(&symbol);
  }
  std::vector<Symbol*> functions;
  for (std::size_t n = 0; n < named.size(); ++n) {
    Symbol& symbol = *named[n];
    const std::uint64_t start = functions.empty() ? 0 : functions.back()->address;
    const CodeSpan own =
        between(symbol.address, n + 1 < named.size() ? named[n + 1]->address : unknown_address);
    const auto goes_back = [&](const Instruction& branch) {
      return branch.control != ControlFlow::none && !is_call(branch) && !is_padding(branch) &&
             branch.branch_target < symbol.address &&
             (branch.branch_target > start ||
              (branch.branch_target == start && is_conditional_branch(branch)));
    };
    const auto branch = last_forward_branch.find(symbol.address);
    const CodeSpan before = between(start, symbol.address);
    const bool follows_padding = functions.empty() && without_padding(before).empty();
    const bool is_inside =
        (!follows_padding && branched_to.contains(symbol.address) && runs_into(before, symbol.address)) ||
        (branch != last_forward_branch.end() && branch->second >= start) ||
        std::ranges::any_of(own, goes_back);
    const bool has_signature = symbol.name.find('(') != std::string::npos;
    symbol.function |= !own.empty() && (has_signature || called.contains(symbol.address) || !is_inside);
    if (symbol.function) functions.push_back(&symbol);
  }

  for (std::size_t n = 0; n < functions.size(); ++n) {
    const CodeSpan own = without_padding(between(
        functions[n]->address, n + 1 < functions.size() ? functions[n + 1]->address : unknown_address));
    if (!own.empty() && !falls_through(own.back()))
      functions[n]->size = own.back().address + own.back().size - functions[n]->address;
  }
}

}  // namespace portent
