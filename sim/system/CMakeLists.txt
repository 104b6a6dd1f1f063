portent_library(system HOT USES portent_pipeline PkgConfig::SystemC)
