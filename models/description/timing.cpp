#include "models/description/timing.h"

namespace portent {

unsigned Timing::latency_of(Role role, unsigned operand) const {
  for (const ResultTiming& result : results) {
    if (result.operand.selects(role, operand)) return result.latency;
  }
  return role == Role::writeback ? 1 : latency;
}

ReadTiming Timing::read_of(Role role, unsigned operand) const {
  for (const ReadTiming& read : reads) {
    if (read.operand.selects(role, operand)) return read;
  }
  return {};
}

}  // namespace portent
