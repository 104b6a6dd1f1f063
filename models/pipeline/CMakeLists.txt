portent_library(pipeline HOT SUBFOLDERS out_of_order grouped in_order USES portent_description)

# The stages must be inlined into one step: only then are the stamps free when nobody listens.
if(CMAKE_CXX_COMPILER_ID MATCHES Clang)
  file(GLOB composed_pipelines CONFIGURE_DEPENDS out_of_order/*_pipeline.cpp grouped/*_pipeline.cpp)
  set_source_files_properties(${composed_pipelines} PROPERTIES COMPILE_OPTIONS "-mllvm;-inline-threshold=20000")
endif()
