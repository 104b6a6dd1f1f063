#include <algorithm>
#include <cstddef>
#include <functional>
#include <map>
#include <string>
#include <vector>

#include "sim/analysis/listing.h"

namespace portent {
namespace {

/// First and last position of each loop: a branch back within its function, to code that ran.
std::map<std::size_t, std::size_t> find_loops(const ListingOrder& order,
                                              const std::vector<ListingLine>& listing) {
  std::map<std::size_t, std::size_t> loops;
  for (std::size_t position = 0; position < listing.size(); ++position) {
    const Instruction& branch = *order.lines[position].instruction;
    const bool direct = branch.control == ControlFlow::jump || branch.control == ControlFlow::conditional ||
                        branch.control == ControlFlow::loop_end;
    if (!direct || branch.branch_target > branch.address) continue;
    const auto head = std::ranges::lower_bound(listing, branch.branch_target, {}, &ListingLine::address);
    if (head->address == branch.branch_target && head->function == branch.function && head->executions > 1) {
      loops[static_cast<std::size_t>(head - listing.begin())] = position;
    }
  }
  return loops;
}

}  // namespace

std::vector<ProfileEntry> profile_of(const ListingOrder& order, const std::vector<ListingLine>& listing) {
  struct Group {
    ProfileEntry function;
    std::vector<ProfileEntry> loops;
  };
  std::map<std::string, Group> groups;
  std::vector<ProfileEntry> before(1);
  for (const ListingLine& line : listing) {
    const ProfileEntry fresh{.function = line.function,
                             .address = line.address,
                             .location = line.location,
                             .iterations = line.executions};
    ProfileEntry& function = groups.try_emplace(line.function, Group{fresh}).first->second.function;
    function.instructions += line.executions;
    function.cycles += line.cycles;
    before.push_back({.instructions = before.back().instructions + line.executions,
                      .cycles = before.back().cycles + line.cycles});
  }
  for (const auto& [first, last] : find_loops(order, listing)) {
    const ListingLine& head = listing[first];
    groups[head.function].loops.push_back(
        {.function = head.function,
         .loop = true,
         .address = head.address,
         .location = listing[last].location,
         .instructions = before[last + 1].instructions - before[first].instructions,
         .iterations = head.executions,
         .cycles = before[last + 1].cycles - before[first].cycles});
  }

  std::vector<Group*> ranked;
  ranked.reserve(groups.size());
  for (auto& [name, group] : groups) ranked.push_back(&group);
  std::ranges::stable_sort(ranked, std::greater(), [](const Group* group) { return group->function.cycles; });
  std::vector<ProfileEntry> profile;
  for (Group* group : ranked) {
    std::ranges::stable_sort(group->loops, std::greater(), &ProfileEntry::cycles);
    profile.push_back(group->function);
    profile.insert(profile.end(), group->loops.begin(), group->loops.end());
  }
  return profile;
}

}  // namespace portent
