#pragma once

#include "models/description/description.h"

namespace portent {

/// The least cycles between independent instructions of this timing, by ports and dispatch width alone.
double issue_interval(const Timing& timing, const CoreDescription& core);

}  // namespace portent
