add_executable(portent_platform platform.cpp)
target_link_libraries(portent_platform PRIVATE portent_system portent_execute LLVM)
# Beside portent, where it finds the shipped cores.
set_target_properties(portent_platform PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
