#include "models/pipeline/pipeline.h"

namespace portent {

std::unique_ptr<Pipeline> make_pipeline(const PipelineSetup& setup) {
  if (setup.core.pipeline == PipelineKind::grouped) return make_grouped_pipeline(setup);
  if (setup.core.pipeline == PipelineKind::in_order) return make_in_order_pipeline(setup);
  return make_out_of_order_pipeline(setup);
}

}  // namespace portent
