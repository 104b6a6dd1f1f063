portent_library(analysis HOT USES portent_system portent_codegen nlohmann_json::nlohmann_json)
