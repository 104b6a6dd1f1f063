portent_library(cli USES portent_report)
