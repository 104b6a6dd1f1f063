portent_library(validate USES portent_search nlohmann_json::nlohmann_json)
portent_data(${CMAKE_CURRENT_SOURCE_DIR}/runtime microbench)

# Never built: it tells the linter how to read the runners.
add_library(portent_microbench_lint OBJECT EXCLUDE_FROM_ALL
            runtime/loops.c runtime/calls.c runtime/driver.c runtime/linux.c runtime/cortex_m.c)
target_include_directories(portent_microbench_lint PRIVATE ../execute/runtime)
target_compile_options(portent_microbench_lint PRIVATE -fno-sanitize=all)
set_source_files_properties(runtime/cortex_m.c PROPERTIES
                            COMPILE_OPTIONS "--target=thumbv8.1m.main-unknown-none-eabihf;-ffreestanding")
