portent_library(validate SUBFOLDERS counters microbench USES portent_search nlohmann_json::nlohmann_json)
portent_data(${CMAKE_CURRENT_SOURCE_DIR}/runtime microbench)
