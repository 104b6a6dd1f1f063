portent_library(support HOT USES spdlog::spdlog yaml-cpp)
