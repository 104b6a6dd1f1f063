#include "models/pipeline/pipeline.h"
namespace portent {
std::unique_ptr<Pipeline> make_grouped_pipeline(const PipelineSetup&) {
  throw Error("this pipeline is not built yet");
}
}  // namespace portent
