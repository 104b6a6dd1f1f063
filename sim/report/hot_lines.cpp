#include "sim/report/hot_lines.h"

#include <algorithm>
#include <functional>
#include <numeric>

namespace portent {

std::vector<bool> hot_lines(const Result& result, std::size_t most) {
  const double mean_cycles =
      static_cast<double>(result.measured_cycles) / static_cast<double>(result.measured_instructions);
  std::vector<std::size_t> order(result.listing.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, std::greater(), [&](std::size_t position) {
    const ListingLine& line = result.listing[position];
    return line.cycles + mean_cycles * static_cast<double>(line.executions);
  });
  std::vector<bool> hot(order.size());
  for (std::size_t rank = 0; rank < std::min(most, order.size()); ++rank) hot[order[rank]] = true;
  return hot;
}

}  // namespace portent
