#include "isa/text/listing.h"

#include <fmt/format.h>
#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/MathExtras.h>

#include <algorithm>
#include <deque>
#include <map>

#include "isa/arch/architecture.h"
#include "isa/arch/names.h"
#include "isa/decode/decoder.h"
#include "isa/program/code_image.h"
#include "isa/text/listed_code.h"

namespace portent {
namespace {

constexpr std::uint64_t page_bytes = 4096;

/// The sequences that colour a terminal's text.
std::string without_colours(llvm::StringRef text) {
  std::string plain;
  while (!text.empty()) {
    const auto [before, after] = text.split("\x1b[");
    plain += before;
    text = after.ltrim("0123456789;").substr(1);
  }
  return plain;
}

class ListingImage {
 public:
  explicit ListingImage(ListedCode code)
      : code_(std::move(code)), syntax_(info_of(code_.target).assembly.syntax) {}

  Program build() {
    check_listed_architecture(code_);
    take_first_encodings();
    lay_out(code_);
    index_blocks();
    bool changed = false;
    for (ListedBlock& block : code_.blocks) {
      for (std::size_t n = 0; n < block.items.size(); ++n) changed |= aim(block, n);
    }
    if (changed) take_final_encodings();
    if (unplaced_ != nullptr) {
      code_.warnings.push_back(
          fmt::format("{}:{}: the listing has no addresses to show where this branch goes, so it is taken to "
                      "leave the code",
                      code_.file, unplaced_->line));
    }

    for (const ListedBlock& block : code_.blocks) add_block(block);
    for (std::size_t n = 0; n < image_.code.size(); ++n) image_.code[n].bytes = contents_[n];
    mark_literals();
    std::ranges::stable_sort(image_.symbols, {}, &Symbol::address);
    image_.hides_functions = true;
    image_.bases[0] = 0;
    add_markers();
    Program program = build_program(std::move(image_), assembly_, code_.file, code_.target);
    program.warnings = std::move(code_.warnings);
    return program;
  }

 private:
  template <typename Action>
  void for_each_encoding(Action action) {
    std::vector<std::string> encodings = encode_listed(code_);
    auto encoding = encodings.begin();
    for (ListedBlock& block : code_.blocks) {
      for (ListedItem& item : block.items) action(item, *encoding++);
    }
  }

  void take_first_encodings() {
    const DecodingInfo& decoding = info_of(code_.target).decoding;
    bool warned = false;
    for_each_encoding([&](ListedItem& item, std::string& encoding) {
      if (!item.has_raw_bytes) {
        item.bytes = std::move(encoding);
        item.size = item.bytes.empty() ? syntax_.instruction_alignment : item.bytes.size();
      } else if (item.size != decoding.length(item.bytes)) {
        item.is_data = syntax_.marks_data;
      } else if (!warned && !encoding.empty() && item.target.use == AddressUse::none &&
                 disagree(item.bytes, encoding)) {
        warned = true;
        code_.warnings.push_back(fmt::format(
            "{}:{}: the bytes on this line are timed, and its text is another instruction; delete "
            "the bytes to time the text",
            code_.file, item.line));
      }
    });
  }

  /// One instruction can have two encodings.
  bool disagree(const std::string& bytes, const std::string& encoding) {
    if (bytes == encoding) return false;
    const auto registers_of = [&](const std::string& each) {
      const Instruction instruction = decoder_.try_decode(each, 0).value_or(Instruction{});
      std::vector<RegisterId> registers;
      for (const RegisterUse& use : llvm::concat<const RegisterUse>(instruction.reads, instruction.writes)) {
        if (use.file == RegisterFile::integer || use.file == RegisterFile::vector)
          registers.push_back(use.id);
      }
      std::ranges::sort(registers);
      return std::pair(instruction.text, registers);
    };
    const auto [listed, listed_registers] = registers_of(bytes);
    const auto [written, written_registers] = registers_of(encoding);
    return bytes.size() == encoding.size() ? listed != written : listed_registers != written_registers;
  }

  void take_final_encodings() {
    for_each_encoding([&](ListedItem& item, std::string& encoding) {
      if (item.has_raw_bytes || item.bytes.empty()) return;
      if (!encoding.empty() && encoding.size() <= item.size) {
        item.bytes = std::move(encoding);
      } else if (item.target.use != AddressUse::none) {
        leave_to_linker(item);
      }
      item.size = item.bytes.size();
    });
  }

  void index_blocks() {
    bool has_relocations = false;
    bool starts_at_zero = false;
    for (const ListedBlock& block : code_.blocks) {
      if (block.opens_section) starts_.emplace(std::pair(block.file, block.section), block.shift);
      if (block.address)
        starts_.emplace(std::pair(block.file, block.name.name), *block.address - block.name.offset);
      starts_at_zero |= block.address == block.shift;
      for (const ListedItem& item : block.items) {
        addresses_.push_back(*item.address);
        has_relocations |= item.relocation.has_value();
      }
    }
    hides_relocations_ = !has_relocations && (starts_at_zero || !code_.starts_at_top);
  }

  /// Until it is aimed, a line without raw bytes has those of its stand-in.
  bool may_await_linker(const ListedItem& item) const {
    return hides_relocations_ && item.size == item.bytes.size() && syntax_.awaits_relocation(item.bytes);
  }

  bool is_listed(std::uint64_t address) const { return std::ranges::binary_search(addresses_, address); }

  std::optional<std::uint64_t> address_of(const ListedBlock& block, const SymbolOffset& symbol) const {
    if (symbol.name.empty()) return std::nullopt;
    if (symbol.name == block.name.name && block.address)
      return *block.address - block.name.offset + symbol.offset;
    // llvm-objdump numbers the labels of each function from 0.
    if (is_any(symbol.name, "L? L?? L???")) {
      const auto is_label = [](const ListedBlock& each) { return is_any(each.name.name, "L? L?? L???"); };
      const ListedBlock* at = &block;
      while (at != code_.blocks.data() && is_label(*at)) --at;
      for (++at; at != code_.blocks.data() + code_.blocks.size() && is_label(*at); ++at) {
        if (at->name.name == symbol.name) return at->address;
      }
    }
    const auto found = starts_.find({block.file, symbol.name});
    return found == starts_.end() ? std::nullopt : std::optional(found->second + symbol.offset);
  }

  std::optional<std::uint64_t> target_of(const ListedBlock& block, const ListedItem& item) const {
    const ListedTarget& target = item.target;
    if (target.use == AddressUse::none) return std::nullopt;
    if (target.may_be_offset && block.counts_offsets)
      return block.address.value_or(block.shift) + *target.number;
    // Where it is yet to be linked, GNU objdump gives a symbol's own address: 0 if it has none.
    const bool unlinked = target.number == 0 && !target.symbol.name.empty() && may_await_linker(item);
    if (!target.number || !block.knows_addresses || unlinked) return address_of(block, target.symbol);
    return *target.number + block.shift;
  }

  void leave_to_linker(const ListedItem& item) {
    const SymbolOffset& symbol = item.target.symbol;
    Relocation relocation = image_.relocation_outside(
        symbol.name.empty() ? fmt::format("line {}", item.line) : std::string(symbol.name), symbol.offset);
    relocation.symbol = symbol.name;
    image_.relocations[*item.address] = std::move(relocation);
  }

  void relocate(const ListedBlock& block, const ListedItem& item) {
    const auto& [type, symbol] = *item.relocation;
    const std::optional<std::uint64_t> known = address_of(block, symbol);
    Relocation relocation = known ? Relocation{std::string(symbol.name), *known, true}
                                  : image_.relocation_outside(std::string(symbol.name), symbol.offset);
    // For a page, GNU objdump prints the symbol's offset in its section, which gives its alignment.
    if (item.target.use == AddressUse::page)
      data_offsets_[symbol.name] = item.target.number.value_or(0) % page_bytes;
    if (!known) relocation.value += data_offsets_[symbol.name];
    relocation.value += coff_addend(type, item.bytes);
    // z's fields start after the opcode, and their addends count from there.
    image_.relocations[*item.address + (type.starts_with("R_390") && item.size > 2 ? 2 : 0)] =
        std::move(relocation);
  }

  /// Whether the instruction would be what an assembler leaves for the linker, were it aimed at `address`.
  bool awaits_linker(const ListedItem& item, std::optional<std::uint64_t> address,
                     std::uint64_t shift) const {
    if (!may_await_linker(item)) return false;
    if (item.target.use == AddressUse::page && address && !item.has_raw_bytes)
      return *address - shift < page_bytes || (*address - shift) % page_bytes != 0 ||
             *address - shift == llvm::alignDown(*item.address - shift, page_bytes);
    // GNU objdump aims it at the start of the section. A branch that really went there could be a short one.
    const bool is_long_form = syntax_.branches_relax || item.size > 4;
    return item.has_raw_bytes || item.target.use == AddressUse::none || !address || address == item.address ||
           (address == shift && is_long_form && item.target.symbol.offset == 0 &&
            *item.address - shift < 2048);
  }

  /// Returns whether the item must be assembled again.
  bool aim(ListedBlock& block, std::size_t position) {
    ListedItem& item = block.items[position];
    const std::uint64_t room =
        position + 1 < block.items.size() ? *block.items[position + 1].address - *item.address : 0;
    if (!item.has_raw_bytes && room != 0 && room < item.size) item.bytes.clear();
    // All that lies before the next line is an unknown instruction's.
    if (item.bytes.empty() && room != 0 && room <= 6) item.size = room;
    if (item.is_data || item.bytes.empty()) return false;
    const bool widened = widen_to_fit(block, position);
    ListedTarget& target = item.target;
    const std::optional<std::uint64_t> address = target_of(block, item);
    if (item.relocation) {
      relocate(block, item);
      return widened;
    }
    if (awaits_linker(item, address, block.shift)) {
      // The name is that of whatever lies at the address which was left there.
      if (target.use != AddressUse::branch || address == item.address ||
          target.symbol.name == block.name.name)
        target.symbol = {};
      leave_to_linker(item);
      if (const auto callee = address_of(block, target.symbol))
        image_.relocations[*item.address] = {std::string(target.symbol.name), *callee, true};
      return widened;
    }
    if (target.use == AddressUse::none) return widened;

    const bool is_outside = target.use == AddressUse::branch && !(address && is_listed(*address));
    const bool names_function = !target.symbol.name.empty() && target.symbol.offset == 0;
    if ((is_outside && names_function && (address || !item.has_raw_bytes)) ||
        (!address && !item.has_raw_bytes))
      leave_to_linker(item);
    if (is_outside && !names_function && !item.has_raw_bytes && unplaced_ == nullptr &&
        (!address || (code_.starts_at_top && block.counts_offsets && !target.may_be_offset &&
                      target.symbol.name.empty())))
      unplaced_ = &item;
    if (item.has_raw_bytes || !address) return widened;

    const auto distance = static_cast<std::int64_t>(*address - *item.address);
    const auto page_of = [&](std::uint64_t each) {
      return static_cast<std::int64_t>(llvm::alignDown(each - block.shift, page_bytes));
    };
    syntax_.aim(item.statement,
                target.use == AddressUse::page ? page_of(*address) - page_of(*item.address) : distance);
    return true;
  }

  /// A disassembler does not always say that an instruction has the longer of its encodings.
  bool widen_to_fit(ListedBlock& block, std::size_t position) const {
    ListedItem& item = block.items[position];
    if (syntax_.widen == nullptr || item.has_raw_bytes || position + 1 == block.items.size() ||
        *block.items[position + 1].address != *item.address + 4 || item.size != 2)
      return false;
    syntax_.widen(item.statement);
    item.size = 4;
    return true;
  }

  void add_block(const ListedBlock& block) {
    if (!block.name.name.empty() && block.address && block.name.offset == 0)
      image_.symbols.push_back({std::string(block.name.name), *block.address, 0, block.is_function});
    for (const ListedItem& item : block.items) {
      const std::uint64_t end =
          image_.code.empty() ? 0 : image_.code.back().address + contents_.back().size();
      if (*item.address < end && !contents_.back().empty()) {
        // It was read as part of the line before, which was data.
        const std::uint64_t start = image_.code.back().address;
        contents_.back().resize(*item.address - std::min(start, *item.address));
      } else if (image_.code.empty() || *item.address != end) {
        image_.code.push_back({*item.address});
        contents_.emplace_back();
      }
      CodeSection& section = image_.code.back();
      if (item.is_data != (!section.holds_code.empty() && !section.holds_code.rbegin()->second))
        section.holds_code[*item.address] = !item.is_data;
      if (item.bytes.empty()) section.unread[*item.address] = {item.size, std::string(item.text)};
      contents_.back() += item.bytes.empty() ? std::string(item.size, '\0') : item.bytes;
      assembly_.statements.push_back({0, *item.address, {code_.file, item.line}});
    }
    if (syntax_.literal != nullptr) find_literals(block.items);
  }

  void find_literals(std::span<const ListedItem> items) {
    for (std::size_t n = 0; n < items.size(); ++n) {
      std::optional<DataInCode> data = syntax_.literal(items[n].statement, *items[n].address);
      if (!data || (data->is_table && (n + 1 == items.size() || items[n + 1].is_data))) continue;
      // A compiler checks the index just before it.
      constexpr std::size_t reach = 4;
      for (const ListedItem& before : llvm::reverse(items.first(n).last(std::min(n, reach)))) {
        const auto& [mnemonic, operands] = before.statement;
        const std::int64_t most =
            mnemonic.starts_with("cmp") && !operands.empty() ? literal_value(operands.back()).value_or(0) : 0;
        if (data->is_table && most > 0 && most < 1024)
          data = {data->address, static_cast<unsigned>(llvm::alignTo((most + 1) * data->size, 2))};
      }
      literals_.emplace_back(*items[n].address, *data);
    }
  }

  CodeSection* section_at(std::uint64_t address) {
    const auto after = std::ranges::upper_bound(image_.code, address, {}, &CodeSection::address);
    return after == image_.code.begin() ? nullptr : &*std::prev(after);
  }

  std::uint64_t end_of_table(const DataInCode& table) {
    const CodeSection* section = section_at(table.address);
    const llvm::StringRef bytes =
        section == nullptr ? "" : llvm::StringRef(section->bytes).substr(table.address - section->address);
    std::size_t size = bytes.size();
    for (std::size_t at = 0; at + table.size <= size; at += table.size) {
      const std::size_t distance =
          2 * (bytes.bytes_begin()[at] + (table.size == 2 ? 256 * bytes.bytes_begin()[at + 1] : 0));
      if (distance > at) size = std::min(size, distance);
    }
    return table.address + size;
  }

  /// gdb disassembles literal pools and branch tables as if they were code.
  void mark_literals() {
    std::map<std::uint64_t, std::uint64_t> ends;
    for (const auto& [load, literal] : literals_) {
      const auto after = ends.upper_bound(load);
      if (after == ends.begin() || std::prev(after)->second <= load)
        ends[literal.address] = literal.is_table ? end_of_table(literal) : literal.address + literal.size;
    }
    for (const auto& [start, end] : ends) {
      if (section_at(start) == nullptr) continue;
      std::map<std::uint64_t, bool>& holds_code = section_at(start)->holds_code;
      const auto next = holds_code.upper_bound(end);
      const bool code_follows = next == holds_code.begin() || std::prev(next)->second;
      holds_code.erase(holds_code.lower_bound(start), next);
      holds_code[start] = false;
      holds_code[end] = code_follows;
    }
  }

  void add_markers() {
    if (code_.markers.empty()) return;
    std::map<unsigned, std::uint64_t> by_line;
    for (const Placement& statement : assembly_.statements)
      by_line[statement.location.line] = statement.offset;
    for (auto& [marker, line] : code_.markers) {
      const auto next = by_line.lower_bound(line);
      marker.placement.offset = next == by_line.end() ? unknown_address : next->second;
      assembly_.markers.push_back(std::move(marker));
    }
  }

  ListedCode code_;
  const AssemblySyntax& syntax_;
  Decoder decoder_{info_of(code_.target).fullest};
  std::map<std::pair<unsigned, std::string_view>, std::uint64_t>
      starts_;                            ///< of symbols and sections, by file
  std::vector<std::uint64_t> addresses_;  ///< of the items, in order
  bool hides_relocations_ = false;        ///< it may be of an object, listed without -r
  std::map<std::string_view, std::uint64_t> data_offsets_;
  const ListedItem* unplaced_ = nullptr;
  std::vector<std::pair<std::uint64_t, DataInCode>> literals_;  ///< by the address of the load
  CodeImage image_;
  std::deque<std::string> contents_;  ///< of the image's sections
  Assembly assembly_;
};

}  // namespace

bool is_listing(std::string_view text) {
  constexpr unsigned most_lines = 5000;
  unsigned number = 0;
  bool in_comment = false;
  std::optional<std::uint64_t> previous;
  unsigned steps = 0;
  for (llvm::StringRef line : llvm::split(text, '\n')) {
    if (++number > most_lines) break;
    const bool was_in_comment = in_comment;
    if (line.contains("/*") || line.contains("*/"))
      in_comment = line.rsplit("/*").second.find("*/") == llvm::StringRef::npos && line.contains("/*");
    if (was_in_comment) continue;
    if (is_any(llvm::getToken(line).first,
               ".text .section .glob* .type .macro .rep* .irp* .if* .syntax .arch .cpu .thumb* .*align .file "
               ".include .set .equ"))
      return false;
    const std::string plain = line.contains('\x1b') ? without_colours(line) : line.str();
    const ListingLineParts parts = split_listing_line(plain);
    if (parts.shows_listing()) return true;
    if (parts.kind != ListingLineParts::Kind::code || !parts.plausible) continue;
    // Labels that count up by the size of an instruction are addresses, and so is one that no assembler
    // takes.
    const llvm::StringRef label = llvm::StringRef(plain).split(':').first.ltrim();
    if (parts.address && (parts.ruled || (llvm::isDigit(label[0]) && !llvm::all_of(label, llvm::isDigit))))
      return true;
    steps = parts.address && previous && llvm::is_contained({2, 4, 6}, *parts.address - *previous) ? steps + 1
                                                                                                   : 0;
    if (steps != 0 && (steps > 2 || contains(parts.text, "0x")) && !is_any(parts.text, "*b *f")) return true;
    previous = parts.address;
  }
  return false;
}

Program read_listing(std::string_view text, const std::string& file, const Target& target) {
  const std::string plain = contains(text, "\x1b") ? without_colours(text) : "";
  return ListingImage(read_listed_code(plain.empty() ? text : plain, file, target)).build();
}

}  // namespace portent
