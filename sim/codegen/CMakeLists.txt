portent_library(codegen SUBFOLDERS graph modulo schedule rewrite USES portent_description)
