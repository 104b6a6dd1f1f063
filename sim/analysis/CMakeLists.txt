portent_library(analysis HOT USES portent_system)
