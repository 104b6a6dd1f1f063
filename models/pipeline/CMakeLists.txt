portent_library(pipeline HOT SUBFOLDERS out_of_order grouped in_order USES portent_description)
