// Works out the addresses that a listing leaves out, and moves apart the sections that share theirs.

#include <llvm/Support/MathExtras.h>

#include <algorithm>

#include "isa/arch/architecture.h"
#include "isa/decode/decoder.h"
#include "isa/text/listed_code.h"

namespace portent {
namespace {

/// As in an object, so that code keeps its place in a cache line.
constexpr std::uint64_t listed_section_alignment = 64;

bool has_own_address(const ListedItem& item) { return item.address.has_value(); }

std::uint64_t size_of(std::span<const ListedItem> items) {
  std::uint64_t size = 0;
  for (const ListedItem& item : items) size += item.size;
  return size;
}

/// A branch shows where its function starts: "4007a0 <total+0x20>".
const ListedTarget* target_in_own_function(const ListedBlock& block) {
  for (const ListedItem& item : block.items) {
    const ListedTarget& target = item.target;
    const bool own = block.name.name.empty() || block.is_function ? target.symbol.offset > 0
                                                                  : target.symbol.name == block.name.name;
    if (target.use == AddressUse::branch && !item.relocation && own) return &target;
  }
  return nullptr;
}

class ListingLayout {
 public:
  explicit ListingLayout(ListedCode& code) : code_(code), decoder_(info_of(code.target).fullest) {}

  void run() {
    for (std::size_t n = 0; n < code_.blocks.size(); ++n) {
      ListedBlock& block = code_.blocks[n];
      if (block.opens_section) follows_ = std::nullopt;
      const bool runs_on = n + 1 < code_.blocks.size() && !code_.blocks[n + 1].opens_section;
      place(block, runs_on ? code_.blocks[n + 1].address : std::nullopt);
      set_apart(block);
    }
  }

 private:
  /// Where the first item lies, by the distance in a branch's bytes and the target in its text.
  std::optional<std::uint64_t> start_from_bytes(const ListedBlock& block) {
    std::uint64_t offset = 0;
    for (const ListedItem& item : block.items) {
      const ListedTarget& target = item.target;
      const bool in_own_terms = !block.address && block.name.name.empty() && target.symbol.offset > 0;
      if (item.has_raw_bytes && target.use == AddressUse::branch && (target.number || in_own_terms) &&
          !info_of(code_.target).assembly.syntax.awaits_relocation(item.bytes)) {
        const std::optional<Instruction> branch = decoder_.try_decode(item.bytes, offset);
        const std::uint64_t place = target.number.value_or(target.symbol.offset);
        if (branch && branch->branch_target != unknown_address &&
            static_cast<std::int64_t>(place - branch->branch_target) >= 0)
          return place - branch->branch_target;
      }
      offset += item.size;
    }
    return std::nullopt;
  }

  /// A cut with no address at all is taken to be one loop, if it ends in a branch.
  std::optional<std::uint64_t> start_of_loop(const ListedBlock& block) {
    const ListedItem& last = block.items.back();
    const std::optional<Instruction> branch =
        last.bytes.empty() ? std::nullopt : decoder_.try_decode(last.bytes, 0);
    if (code_.blocks.size() > 1 || last.target.use != AddressUse::branch || !branch ||
        branch->control == ControlFlow::call)
      return std::nullopt;
    return last.target.number.value_or(last.target.symbol.offset);
  }

  std::uint64_t unaddressed_start(ListedBlock& block, std::optional<std::uint64_t> next_block) {
    if (const std::optional<std::uint64_t> start = start_from_bytes(block)) return *start;
    const bool has_heading = !block.name.name.empty();
    if (has_heading && block.address) return *block.address;
    if (next_block && *next_block >= size_of(block.items)) return *next_block - size_of(block.items);
    if (const auto start = has_heading ? std::nullopt : start_of_loop(block)) return *start;
    block.knows_addresses = has_heading && (follows_ ? follows_known_ : code_.starts_at_top);
    return follows_.value_or(0);
  }

  void place(ListedBlock& block, std::optional<std::uint64_t> next_block) {
    std::vector<ListedItem>& items = block.items;
    if (items.empty()) return;
    const auto first = std::ranges::find_if(items, has_own_address);
    const bool has_heading = !block.name.name.empty();
    block.counts_offsets =
        !std::ranges::all_of(items, has_own_address) ||
        std::ranges::all_of(items, [&](const ListedItem& item) { return item.address < block.address; });
    const ListedTarget* own = block.address ? nullptr : target_in_own_function(block);
    if (own != nullptr && own->number) block.address = *own->number - own->symbol.offset;
    if (own != nullptr && own->number && first != items.end() && first->address < block.address)
      block.counts_offsets = true;

    std::uint64_t next = 0;
    if (first == items.end()) {
      next = unaddressed_start(block, next_block);
      if (has_heading) block.address = next;
    } else {
      const std::uint64_t base = block.counts_offsets ? block.address.value_or(0) : 0;
      for (ListedItem& item : items) {
        if (item.address) *item.address += base;
      }
      next = *first->address - std::min(*first->address, size_of({items.begin(), first}));
      if (has_heading && !block.address) block.address = block.counts_offsets ? 0 : next;
    }
    for (ListedItem& item : items) {
      item.address = item.address.value_or(next);
      next = *item.address + item.size;
    }
    // gdb's /m lists code in the order of its source.
    std::ranges::stable_sort(items, {}, &ListedItem::address);
    const auto repeats = std::ranges::unique(items, {}, &ListedItem::address);
    items.erase(repeats.begin(), repeats.end());

    if (own != nullptr && !has_heading && block.knows_addresses &&
        block.address.value_or(0) <= *items[0].address) {
      block.name = {own->symbol.name};
      block.address = block.address.value_or(0);
    }
    follows_ = *items.back().address + items.back().size;
    follows_known_ = block.knows_addresses;
  }

  void set_apart(ListedBlock& block) {
    if (block.opens_section) shift_ = 0;
    if (!block.items.empty()) {
      const std::uint64_t start = *block.items[0].address;
      if (start + shift_ < end_ || start + shift_ < start) {
        shift_ = llvm::alignTo(end_ + 1, listed_section_alignment) -
                 llvm::alignDown(start, listed_section_alignment);
      }
      end_ = *block.items.back().address + block.items.back().size + shift_;
    }
    block.shift = shift_;
    if (block.address) *block.address += shift_;
    for (ListedItem& item : block.items) *item.address += shift_;
  }

  ListedCode& code_;
  Decoder decoder_;
  std::optional<std::uint64_t> follows_;  ///< the listing's address after the last block of this section
  bool follows_known_ = false;
  std::uint64_t shift_ = 0;
  std::uint64_t end_ = 0;
};

}  // namespace

void lay_out(ListedCode& code) { ListingLayout(code).run(); }

}  // namespace portent
