#include "isa/loops/address_tracker.h"

#include <algorithm>
#include <array>
#include <optional>
#include <vector>

#include "isa/arch/architecture.h"
#include "isa/arch/effects.h"
#include "isa/registers.h"

namespace portent {
namespace {

constexpr std::uint64_t low_half = 0xffff'ffff;
constexpr std::size_t remembered_words = 2048;

std::uint64_t mix(std::uint64_t seed, std::uint64_t value) {
  std::uint64_t bits = (seed ^ value) * 0x9e37'79b9'7f4a'7c15;
  bits = (bits ^ (bits >> 32)) * 0xd6e8'feb8'6659'fd93;
  return (bits ^ (bits >> 32)) + seed;
}

/// An integer register that an access loads or stores, and where in the access it lies.
struct Transfer {
  RegisterId id = 0;
  std::uint32_t offset = 0;
};

struct Semantics {
  Effects effects;
  std::uint64_t seed = 1;  ///< of opaque results: stands for the operation and its immediates
  std::vector<Transfer> loaded;
  std::vector<Transfer> stored;
};

std::vector<Transfer> transfers(const Instruction& instruction, bool store, Architecture architecture) {
  std::vector<Transfer> found;
  for (const RegisterUse& use : store ? instruction.reads : instruction.writes) {
    if (use.file == RegisterFile::integer && use.role == (store ? Role::store_data : Role::data))
      found.push_back({use.id});
  }
  const std::uint32_t listed = instruction.view.listed_registers;
  const auto count = std::max(listed, static_cast<std::uint32_t>(found.size()));
  const bool range = info_of(architecture).registers.lists_wrap && listed != 0;
  for (std::uint32_t n = 0; n < found.size(); ++n) {
    found[n].offset =
        (range ? (found[n].id + 16U - found[0].id) % 16 : n) * instruction.view.memory_bytes / count;
  }
  return found;
}

Semantics semantics_of(const Instruction& instruction, const Target& target) {
  Semantics semantics{effects_of(instruction, target)};
  for (const char letter : instruction.view.opcode)
    semantics.seed = mix(semantics.seed, static_cast<std::uint64_t>(letter));
  for (const OperandView& operand : instruction.view.operands) {
    if (operand.kind != OperandView::Kind::reg)
      semantics.seed = mix(semantics.seed, static_cast<std::uint64_t>(operand.value));
  }
  const bool combines = std::ranges::count(instruction.reads, Role::accumulator, &RegisterUse::role) != 0;
  if (semantics.effects.accesses.empty()) return semantics;
  if (instruction.loads && !combines) semantics.loaded = transfers(instruction, false, target.architecture);
  if (instruction.stores) semantics.stored = transfers(instruction, true, target.architecture);
  return semantics;
}

}  // namespace

struct AddressTracker::State {
  struct Word {
    std::uint64_t address = ~std::uint64_t{0};
    std::uint64_t value = 0;
  };

  /// Aligned, and positive both whole and in its low half, with room to count either way.
  std::uint64_t arbitrary(std::uint64_t seed) const {
    return ((mix(seed, 0x5eed) & 0xffff'3fff'ff00) + 0x1000'0000) & address_mask;
  }

  std::uint64_t evaluate(const Term& term) const {
    const unsigned dropped = 64U - term.bits;
    std::uint64_t value = values[term.id] << dropped;
    value = term.sign_extended ? static_cast<std::uint64_t>(static_cast<std::int64_t>(value) >> dropped)
                               : value >> dropped;
    value = term.shift >= 0 ? value << term.shift : value >> -term.shift;
    return term.negated ? -value : value;
  }

  std::uint64_t evaluate(const Sum& sum) const {
    return evaluate(sum.first) + evaluate(sum.second) + static_cast<std::uint64_t>(sum.constant);
  }

  Word& word_at(std::uint64_t address) {
    return memory[((address >> 2) + (address >> 20)) % remembered_words];
  }

  std::uint64_t load(std::uint64_t address) {
    const Word& word = word_at(address);
    return word.address == address ? word.value : arbitrary(address);
  }

  std::uint32_t active_bytes(const AccessEffect& effect) const {
    const std::uint64_t active = values[effect.governor];
    const std::uint64_t whole = target.vector_bits / 8;
    if (active == 0 || active >= whole) return effect.bytes;
    return std::max(effect.element_bytes, static_cast<std::uint32_t>(effect.bytes * active / whole));
  }

  void add_access(const AccessEffect& effect) {
    const std::uint64_t address = evaluate(effect.address);
    if (effect.lane_offsets == no_register || effect.element_bytes == 0) {
      accesses.push_back({address & address_mask, active_bytes(effect), effect.store});
      return;
    }
    for (std::uint32_t lane = 0; lane < effect.bytes / effect.element_bytes; ++lane) {
      const std::uint64_t offset =
          mix(values[effect.lane_offsets], lane) % gather_elements * effect.element_bytes;
      accesses.push_back({(address + offset) & address_mask, effect.element_bytes, effect.store});
    }
  }

  void update(const Instruction& instruction, const Semantics& semantics) {
    std::uint64_t opaque = semantics.seed;
    for (const RegisterUse& use : instruction.reads) opaque = mix(opaque, values[use.id]);
    const std::uint64_t address = accesses.empty() ? 0 : accesses.back().address;

    results.clear();
    for (const Transfer& transfer : semantics.loaded)
      results.push_back({transfer.id, load(address + transfer.offset)});
    for (const Assignment& assignment : semantics.effects.assignments) {
      results.push_back(
          {assignment.to, evaluate(assignment.value) & (assignment.narrow ? low_half : address_mask)});
    }
    if (!accesses.empty() && instruction.loads) opaque = mix(opaque, load(accesses.front().address));
    if (!accesses.empty() && instruction.stores) word_at(address) = {address, arbitrary(opaque)};
    for (const Transfer& transfer : semantics.stored) {
      word_at(address + transfer.offset) = {address + transfer.offset, values[transfer.id]};
    }
    for (const RegisterUse& use : instruction.writes) values[use.id] = arbitrary(++opaque);
    for (const auto& [id, value] : results) values[id] = value;
  }

  Target target;
  std::uint64_t address_mask = 0;
  static constexpr std::uint32_t gather_elements = 1 << 20;
  std::array<std::uint64_t, max_registers + 1> values{};  ///< no_register reads as 0
  std::array<Word, remembered_words> memory;
  std::vector<std::optional<Semantics>> known;
  std::vector<MemoryAccess> accesses;
  std::vector<std::pair<RegisterId, std::uint64_t>> results;
};

AddressTracker::AddressTracker(const Target& target) : state_(std::make_unique<State>()) {
  state_->target = target;
  state_->address_mask = address_mask(target.architecture);
  reset();
}

AddressTracker::~AddressTracker() = default;

void AddressTracker::reset() {
  state_->memory.fill({});
  for (std::size_t id = 0; id < max_registers; ++id) state_->values[id] = state_->arbitrary(id);
}

void AddressTracker::set(RegisterId id, std::uint64_t value) {
  state_->values.at(id) = value & state_->address_mask;
}

void AddressTracker::forget(RegisterId id, std::uint64_t origin) {
  set(id, state_->arbitrary(mix(origin, ~id)));
}

std::uint64_t AddressTracker::value(RegisterId id) const { return state_->values.at(id); }

std::span<const MemoryAccess> AddressTracker::step(const Instruction& instruction) {
  State& state = *state_;
  if (instruction.index >= state.known.size()) state.known.resize(instruction.index + std::size_t{1});
  std::optional<Semantics>& semantics = state.known[instruction.index];
  if (!semantics) semantics = semantics_of(instruction, state.target);

  state.accesses.clear();
  for (const AccessEffect& effect : semantics->effects.accesses) state.add_access(effect);
  state.update(instruction, *semantics);
  return state.accesses;
}

}  // namespace portent
