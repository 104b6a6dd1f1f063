portent_library(validate USES portent_search)
