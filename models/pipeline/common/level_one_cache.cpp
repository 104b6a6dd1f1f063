#include "models/pipeline/common/level_one_cache.h"

#include <algorithm>
#include <bit>
#include <utility>

#include "models/pipeline/common/lru.h"

namespace portent {

LevelOneCache::LevelOneCache(const CacheShape& shape, OuterMemory& memory)
    : shape_(shape),
      memory_(memory),
      line_shift_(std::countr_zero(shape.line_bytes)),
      lines_(shape.capacity_bytes / shape.line_bytes),
      miss_buffers_(shape.outstanding_misses) {
  if (!lines_.empty()) set_mask_ = lines_.size() / shape.ways - 1;
}

OuterMemory::Reply LevelOneCache::access(OuterMemory::Request request, std::uint64_t address, unsigned bytes,
                                         Cycle when, std::uint32_t stream) {
  OuterMemory::Reply reply{.ready = when};
  if (lines_.empty() || bytes == 0) return reply;
  const std::uint64_t first = address >> line_shift_;
  const std::uint64_t last = (address + bytes - 1) >> line_shift_;
  for (std::uint64_t number = first; number <= last; ++number) {
    const Line& line = touch(request, number, when);
    if (line.filled.ready > reply.ready) reply = line.filled;
  }
  Stream& followed = streams_[stream % streams_.size()];
  if (shape_.prefetch_distance != 0 && followed.line != last) prefetch(followed, request, last, when);
  return reply;
}

std::uint64_t LevelOneCache::take_refills() { return std::exchange(refills_, 0); }

const LevelOneCache::Line& LevelOneCache::touch(OuterMemory::Request request, std::uint64_t number,
                                                Cycle when) {
  const std::span set(&lines_[(number & set_mask_) * shape_.ways], shape_.ways);
  if (!touch_lru(set, [&](const Line& line) { return line.number == number; })) {
    set.front() = {number, refill(request, number, when)};
  }
  return set.front();
}

OuterMemory::Reply LevelOneCache::refill(OuterMemory::Request request, std::uint64_t number, Cycle when) {
  ++refills_;
  Cycle& buffer = *std::ranges::min_element(miss_buffers_);
  // A store that misses reads its line too.
  if (request == OuterMemory::Request::store) request = OuterMemory::Request::load;
  const OuterMemory::Reply reply =
      memory_.access(request, number << line_shift_, shape_.line_bytes, std::max(when, buffer));
  buffer = reply.ready;
  return reply;
}

void LevelOneCache::prefetch(Stream& stream, OuterMemory::Request request, std::uint64_t number, Cycle when) {
  const auto stride = static_cast<std::int64_t>(number - stream.line);
  stream.line = number;
  if (stride != stream.stride) {
    stream.stride = stride;
    stream.ahead = 0;
    return;
  }
  if (stream.ahead > 0) --stream.ahead;
  // The prefetcher gets one more line ahead at each step, so a short stream wastes few fetches.
  for (unsigned asked = 0; asked < 2 && stream.ahead < shape_.prefetch_distance; ++asked) {
    touch(request, number + static_cast<std::uint64_t>(stride) * ++stream.ahead, when);
  }
}

}  // namespace portent
