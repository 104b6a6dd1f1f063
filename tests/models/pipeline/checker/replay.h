#pragma once

#include <algorithm>
#include <cstddef>
#include <map>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "tests/models/pipeline/checker/event_checker.h"

namespace portent::checker {

/// An event, beside what the description says of its instruction.
struct Life {
  const Event& event;
  const Instruction& instruction;
  const Timing& timing;
  Cycle fetched;
  Cycle dispatched;
  Cycle issued;
  Cycle completed;
  Cycle retired;
  std::vector<PortUse> uses;  ///< one for each micro-op, in the rule's order, once the ports are checked
};

/// What the checks share: the run, and the faults found so far.
struct Replay {
  const CoreDescription& core;
  std::vector<Life> lives;
  std::vector<Fault> faults;

  void require(bool holds, std::string_view rule, std::size_t event) {
    if (!holds) faults.push_back({std::string(rule), event});
  }
};

/// Something that only so many may use in a cycle.
class Limit {
 public:
  Limit(Replay& replay, std::string_view rule, std::size_t most)
      : replay_(replay), rule_(rule), most_(most) {}

  /// One that needs more than there is takes all of it.
  void use(std::size_t event, Cycle cycle, std::size_t amount = 1) {
    replay_.require((used_[cycle] += std::min(amount, most_)) <= most_, rule_, event);
  }

 private:
  Replay& replay_;
  std::string_view rule_;
  std::size_t most_;
  std::map<Cycle, std::size_t> used_;
};

/// Entries that are held for a while. They must be taken in order of time.
class Capacity {
 public:
  Capacity(Replay& replay, std::string_view rule, std::size_t size)
      : replay_(replay), rule_(rule), size_(size) {}

  void hold(std::size_t event, Cycle from, Cycle until, std::size_t entries = 1) {
    held_.erase(held_.begin(), held_.upper_bound(from));
    for (std::size_t entry = 0; entry < std::min(entries, size_); ++entry) held_.insert(until);
    replay_.require(held_.size() <= size_, rule_, event);
  }

 private:
  Replay& replay_;
  std::string_view rule_;
  std::size_t size_;
  std::multiset<Cycle> held_;
};

void check_ports(Replay& replay);
void check_dependences(Replay& replay);

// These follow check_ports.
void check_out_of_order_core(Replay& replay);
void check_grouped_core(Replay& replay);
void check_in_order_core(Replay& replay);

}  // namespace portent::checker
