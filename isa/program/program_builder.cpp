// Turns a code image into a Program: decodes its code, applies relocations, and adds labels, lines and
// markers.

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "isa/arch/architecture.h"
#include "isa/arch/names.h"
#include "isa/assemble/assembly.h"
#include "isa/decode/decoder.h"
#include "isa/program/code_image.h"

namespace portent {
namespace {

void replace_last_operand(std::string& text, const std::string& name) {
  const std::size_t start = text.find_last_of(" ,");
  if (start != std::string::npos && !name.empty()) text.replace(start + 1, std::string::npos, name);
}

/// Compiler Explorer hides the directives that declare functions, and leaves the compiler's labels.
bool is_filtered_output(const std::vector<Symbol>& symbols) {
  return std::ranges::none_of(symbols, &Symbol::function) &&
         std::ranges::any_of(symbols, [](const Symbol& symbol) {
           return is_any(symbol.name, ".LBB* .L1* .L2* .L3* .L4* .L5* .L6* .L7* .L8* .L9* *(*");
         });
}

void keep_function_around(CodeImage& image, std::uint64_t address) {
  std::erase_if(image.code, [&](const CodeSection& section) {
    return address - section.address >= section.bytes.size();
  });
  if (image.code.empty()) return;
  CodeSection& section = image.code[0];
  std::uint64_t begin = section.address;
  std::uint64_t end = section.address + section.bytes.size();
  for (const Symbol& symbol : image.symbols) {
    if (symbol.function && symbol.address <= address) begin = std::max(begin, symbol.address);
    if (symbol.function && symbol.address > address) end = std::min(end, symbol.address);
  }
  section.bytes = section.bytes.substr(begin - section.address, end - begin);
  section.address = begin;
}

class ProgramBuilder {
 public:
  ProgramBuilder(CodeImage image, const std::string& file, const Target& target)
      : image_(std::move(image)),
        decoder_(target),
        program_{target, file, {}, std::move(image_.symbols), {}} {}

  Program build(const Assembly& assembly) {
    for (const auto& [name, placement] : assembly.labels) {
      if (const auto address = address_of(placement)) program_.symbols.push_back({name, *address});
    }
    std::ranges::stable_sort(program_.symbols, {}, &Symbol::address);
    for (const auto& [statement, symbol] : assembly.outside_symbols) {
      const auto address = address_of(assembly.statements[statement]);
      if (!address) continue;
      Relocation& relocation = image_.relocations[*address] =
          image_.relocation_outside(symbol.name, symbol.addend);
      if (symbol.addend != 0) relocation.symbol += fmt::format("{:+}", symbol.addend);
    }
    for (Symbol& symbol : program_.symbols) {
      const auto numeric = assembly.numeric_labels.find(symbol.name);
      if (numeric != assembly.numeric_labels.end()) symbol.name = numeric->second;
    }
    program_.has_debug_lines = !image_.lines.empty();
    for (const Placement& statement : assembly.statements) {
      if (const auto address = address_of(statement))
        image_.lines.push_back({*address, statement.location, statement.macro_location});
    }
    std::ranges::stable_sort(image_.lines, {}, &LineEntry::address);

    for (const CodeSection& section : image_.code) decode(section);
    if (image_.hides_functions) infer_functions(program_);
    name_functions();
    locate_instructions();
    add_markers(assembly.markers);
    return std::move(program_);
  }

 private:
  std::optional<std::uint64_t> address_of(const Placement& placement) const {
    const auto base = image_.bases.find(placement.section);
    return base == image_.bases.end() ? std::nullopt : std::optional(base->second + placement.offset);
  }

  std::size_t position_of(std::uint64_t address) const {
    return std::ranges::lower_bound(program_.instructions, address, {}, &Instruction::address) -
           program_.instructions.begin();
  }

  void decode(const CodeSection& section) {
    const std::uint64_t end = section.address + section.bytes.size();
    for (std::uint64_t address = section.address; address < end;) {
      const auto change = section.holds_code.upper_bound(address);
      const std::uint64_t stop = change == section.holds_code.end() ? end : std::min(change->first, end);
      const std::string_view rest = section.bytes.substr(address - section.address);
      if (change != section.holds_code.begin() && !std::prev(change)->second) {
        address = stop;
      } else if (const auto unread = section.unread.find(address); unread != section.unread.end()) {
        address += add_unread(address, unread->second.size, unread->second.text).size;
      } else if (take_byte_marker(rest, address)) {
        address += architecture_.assembly.begin_marker.size();
      } else {
        address += add_instruction(rest.substr(0, stop - address), address);
      }
    }
  }

  bool take_byte_marker(std::string_view bytes, std::uint64_t address) {
    const AssemblyInfo& syntax = architecture_.assembly;
    const bool begins = bytes.starts_with(syntax.begin_marker);
    if (syntax.begin_marker.empty() || (!begins && !bytes.starts_with(syntax.end_marker))) return false;
    byte_markers_.push_back({begins, "", {0, address, {}}});
    return true;
  }

  Instruction& add_unread(std::uint64_t address, std::size_t size, const std::string& text) {
    return program_.instructions.emplace_back(
        Instruction{.address = address,
                    .index = static_cast<std::uint32_t>(program_.instructions.size()),
                    .size = static_cast<std::uint8_t>(size),
                    .text = text});
  }

  unsigned add_instruction(std::string_view bytes, std::uint64_t address) {
    std::optional<Instruction> decoded = decoder_.try_decode(bytes, address);
    if (!decoded) {
      bytes = bytes.substr(0, architecture_.decoding.length(bytes));
      add_unread(address, bytes.size(), "<unknown>").bytes = bytes;
      return bytes.size();
    }
    Instruction& instruction = program_.instructions.emplace_back(std::move(*decoded));
    instruction.index = static_cast<std::uint32_t>(program_.instructions.size() - 1);
    relocate(instruction);
    label_target(instruction);
    return instruction.size;
  }

  void relocate(Instruction& instruction) const {
    const auto found = image_.relocations.lower_bound(instruction.address);
    if (found == image_.relocations.end() || found->first >= instruction.address + instruction.size) return;
    const Relocation& relocation = found->second;
    auto& operands = instruction.view.operands;
    auto operand = std::ranges::find(operands, OperandView::Kind::symbol, &OperandView::kind);
    const bool pc_relative = operand != operands.end();
    if (!pc_relative) operand = std::ranges::find(operands, OperandView::Kind::immediate, &OperandView::kind);
    if (operand == operands.end()) return;

    // z's addend counts from the relocated field; Thumb's is in the instruction.
    std::uint64_t value = relocation.value - (pc_relative ? found->first - instruction.address : 0);
    if (pc_relative && architecture_.decoding.addend_in_instruction)
      value += operand->value - instruction.address;
    operand->kind = OperandView::Kind::symbol;
    operand->value = static_cast<std::int64_t>(value);
    if (const std::size_t literal = instruction.text.find("[pc"); literal != std::string::npos)
      instruction.text.replace(literal, std::string::npos, relocation.symbol);
    if (!pc_relative) return;
    if (instruction.control != ControlFlow::none)
      instruction.branch_target = relocation.defined ? value : unknown_address;
    replace_last_operand(instruction.text, relocation.symbol);
  }

  void label_target(Instruction& instruction) const {
    if (instruction.control == ControlFlow::none) return;
    const auto labels =
        std::ranges::equal_range(program_.symbols, instruction.branch_target, {}, &Symbol::address);
    if (labels.empty()) return;
    const bool calls = instruction.control == ControlFlow::call;
    const auto rank = [calls](const Symbol& label) {
      const bool generated = is_any(label.name, ".Ltmp* .Lfunc* .LVL* Ltmp* Lfunc* Lloh*");
      return std::pair(generated, label.function != calls);
    };
    const std::string& name = std::ranges::min_element(labels, {}, rank)->name;
    const bool numeric = name[0] >= '0' && name[0] <= '9';
    replace_last_operand(
        instruction.text,
        !numeric ? name : name + (instruction.branch_target > instruction.address ? 'f' : 'b'));
  }

  void name_functions() {
    const Symbol* function = nullptr;
    auto next = program_.symbols.begin();
    const auto covers = [&](std::uint64_t address) {
      return function != nullptr && address - function->address < function->size;
    };
    for (Instruction& instruction : program_.instructions) {
      for (; next != program_.symbols.end() && next->address <= instruction.address; ++next) {
        if (next->function && !covers(next->address)) function = &*next;
      }
      if (function != nullptr && (function->size == 0 || covers(instruction.address)))
        instruction.function = function->name;
    }
  }

  LineEntry line_at(std::uint64_t address) const {
    const auto after = std::ranges::upper_bound(image_.lines, address, {}, &LineEntry::address);
    const bool known = after != image_.lines.begin() && std::prev(after)->location.line != 0;
    return known ? *std::prev(after) : LineEntry{.location = {program_.file}};
  }

  void locate_instructions() {
    for (Instruction& instruction : program_.instructions) {
      LineEntry entry = line_at(instruction.address);
      instruction.location = std::move(entry.location);
      instruction.macro_location = std::move(entry.macro_location);
    }
  }

  void add_markers(const std::vector<Marker>& comments) {
    const bool in_bytes = comments.empty();
    std::vector<std::size_t> positions;
    for (const Marker& marker : comments) {
      const auto address = address_of(marker.placement);
      positions.push_back(address ? position_of(*address) : positions.empty() ? 0 : positions.back());
    }
    for (Marker& marker : byte_markers_) {
      marker.placement.location = line_at(marker.placement.offset).location;
      if (in_bytes) positions.push_back(position_of(marker.placement.offset));
    }
    program_.marked =
        pair_markers(in_bytes ? byte_markers_ : comments, positions, program_.instructions.size());
  }

  CodeImage image_;
  Decoder decoder_;
  Program program_;
  const ArchitectureInfo& architecture_ = info_of(program_.target);
  std::vector<Marker> byte_markers_;
};

}  // namespace

std::string too_many_instructions() {
  return fmt::format("more than the limit of {} instructions; give a smaller file", max_program_instructions);
}

void require_instruction_limit(const CodeImage& image, const std::string& file, const Target& target) {
  const auto length = info_of(target).decoding.length;
  std::size_t count = 0;
  for (const CodeSection& section : image.code) {
    auto change = section.holds_code.begin();
    bool is_code = true;
    for (std::size_t at = 0; at < section.bytes.size();) {
      for (; change != section.holds_code.end() && change->first <= section.address + at; ++change)
        is_code = change->second;
      if (!is_code) {
        at = change == section.holds_code.end() ? section.bytes.size() : change->first - section.address;
        continue;
      }
      at += length(section.bytes.substr(at));
      if (++count > max_program_instructions) throw Error({file}, too_many_instructions());
    }
  }
}

Program build_program(CodeImage image, const Assembly& assembly, const std::string& file,
                      const Target& target) {
  require_instruction_limit(image, file, target);
  return ProgramBuilder(std::move(image), file, target).build(assembly);
}

Program read_assembly(const Assembly& assembly, const std::string& file, const Target& target) {
  CodeImage image = read_code_image(assembly.object, file, target, false);
  image.hides_functions |= is_filtered_output(image.symbols);
  return build_program(std::move(image), assembly, file, target);
}

Program read_object(std::string_view bytes, const std::string& file, const Target& target,
                    std::optional<std::uint64_t> around) {
  CodeImage image = read_code_image(bytes, file, target, true);
  if (around) keep_function_around(image, *around);
  return build_program(std::move(image), {}, file, target);
}

}  // namespace portent
