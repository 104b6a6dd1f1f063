portent_library(report USES portent_validate)
