#include "models/pipeline/out_of_order/front_end.h"

#include <algorithm>
#include <utility>

namespace portent::out_of_order {

FrontEnd::FrontEnd(const PipelineSetup& setup)
    : shape_(setup.core.out_of_order->front_end),
      idealised_(setup.idealised),
      cached_cost_(shape_.decode_width),
      decoded_cost_(shape_.op_cache_entries == 0 ? cached_cost_ : shape_.fetch_width),
      cycle_budget_(shape_.fetch_width * shape_.decode_width),
      // Fusion can put two instructions in each place.
      buffer_(shape_.fetch_width * (shape_.depth + 2) * (setup.core.fusions.empty() ? 1 : 2)),
      redirect_(std::max(shape_.mispredict_penalty, shape_.depth) - shape_.depth),
      line_mask_(~std::uint64_t{setup.core.out_of_order->l1_code.line_bytes - 1}),
      dispatched_(buffer_),
      predictor_(idealised_ ? PredictorShape{.entries = 1, .history = 0} : shape_.predictor),
      cache_(idealised_ ? CacheShape{} : setup.core.out_of_order->l1_code, setup.memory) {}

void FrontEnd::take_counters(Counters& counters) { counters.mispredicts = std::exchange(mispredicts_, 0); }

OuterMemory::Reply FrontEnd::read_code(std::uint64_t address, Cycle when) {
  const std::uint64_t line = address & line_mask_;
  if (std::exchange(line_, line) == line) return {.ready = when};
  return cache_.access(OuterMemory::Request::fetch, address, 1, when, 0);
}

}  // namespace portent::out_of_order
