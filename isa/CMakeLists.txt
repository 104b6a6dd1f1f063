portent_library(isa HOT SUBFOLDERS arch mc USES portent_support PkgConfig::Capstone)
