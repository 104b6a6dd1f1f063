#include "sim/schedule/modulo/decode_groups.h"

#include <algorithm>
#include <numeric>
#include <tuple>

namespace portent::modulo {
namespace {

/// Whether each micro-op can have a unit of its own. A group has only a few; 0 stands for none.
bool fit_one_side(std::span<const PortMask> micro_ops, PortMask taken = 0) {
  if (micro_ops.empty()) return true;
  if (micro_ops.front() == 0) return fit_one_side(micro_ops.subspan(1), taken);
  for (PortMask free = micro_ops.front() & ~taken; free != 0; free &= free - 1) {
    if (fit_one_side(micro_ops.subspan(1), taken | (free & -free))) return true;
  }
  return false;
}

struct OpenGroup {
  unsigned slots = 0;
  bool begun = false;
  bool ended = false;
  bool shortened = false;
  std::array<PortMask, 8> units{};  ///< the latest first

  std::array<PortMask, 8> units_with(const DispatchNeed& need) const {
    std::array<PortMask, 8> all = units;
    std::shift_right(all.begin(), all.end(), need.side_units.size());
    std::ranges::copy(need.side_units, all.begin());
    return all;
  }

  bool takes(const DispatchNeed& need, unsigned group_slots) const {
    if ((need.begins_group && (begun || (need.ends_group && slots != 0))) || (need.ends_group && ended)) {
      return false;
    }
    if (slots + need.slots + (shortened || need.shortens_group ? 1 : 0) > group_slots) return false;
    return fit_one_side(units_with(need));
  }

  void add(const DispatchNeed& need, unsigned group_slots) {
    slots += need.begins_group && need.ends_group ? group_slots : need.slots;
    begun |= need.begins_group;
    ended |= need.ends_group;
    shortened |= need.shortens_group;
    units = units_with(need);
  }
};

}  // namespace

GroupPacking pack_groups(std::span<const DispatchNeed> needs, unsigned group_slots) {
  std::vector<unsigned> hardest_first(needs.size());
  std::iota(hardest_first.begin(), hardest_first.end(), 0);
  std::ranges::stable_sort(hardest_first, std::greater{}, [&](unsigned index) {
    const DispatchNeed& need = needs[index];
    return std::tuple(need.begins_group, need.slots, need.shortens_group, need.ends_group);
  });

  GroupPacking packing{.rank = std::vector<unsigned>(needs.size())};
  std::vector<OpenGroup> groups;
  for (const unsigned index : hardest_first) {
    const DispatchNeed& need = needs[index];
    if (need.slots == 0) continue;
    auto group =
        std::ranges::find_if(groups, [&](const OpenGroup& open) { return open.takes(need, group_slots); });
    if (group == groups.end()) {
      group = groups.emplace(groups.end());
      packing.groups += (need.slots + group_slots - 1) / group_slots;
    }
    group->add(need, group_slots);
    const unsigned place = need.begins_group ? 0 : need.ends_group ? 2 : 1;
    packing.rank[index] = 3 * (group - groups.begin()) + place;
  }
  return packing;
}

}  // namespace portent::modulo
