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

Stamp FrontEnd::read_code(const Instruction& instruction, Stamp fetched) {
  const std::uint64_t line = instruction.address & line_mask_;
  if (std::exchange(line_, line) == line) return fetched;
  const OuterMemory::Reply reply =
      cache_.access(OuterMemory::Request::fetch, instruction.address, 1, fetched.cycle, 0);
  defer(fetched, {reply.ready, fetched.distance, fetched.from, Cause::instruction_memory, reply.level});
  return fetched;
}

}  // namespace portent::out_of_order
