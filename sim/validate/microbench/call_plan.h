#pragma once

#include <string>

#include "sim/execute/link/link.h"
#include "sim/validate/microbench/call_data.h"
#include "sim/validate/microbench/survey.h"

namespace portent {

/// A bundle's plan.c, which runtime/calls.h describes. Adds what that refers to to `data`.
std::string plan_source(const CoreDescription& core, const Workload& workload, const LinkNeeds& symbols,
                        const CallSurvey& survey, CallData& data);

}  // namespace portent
