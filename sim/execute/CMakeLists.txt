portent_library(execute HOT USES portent_isa)
