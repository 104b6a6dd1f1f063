portent_library(execute HOT USES portent_isa)
portent_complete_tables(platform/*_table.cpp)
set(data ${PROJECT_BINARY_DIR}/share/portent)

# QEMU loads the plugin and has no sanitizer run time.
add_library(portent_qemu_plugin MODULE plugin/plugin.c plugin/guest.c plugin/identity.c plugin/output.c
            plugin/probes.c plugin/sve_accesses.c plugin/whole_program.c)
set_target_properties(portent_qemu_plugin PROPERTIES
                      PREFIX "" C_VISIBILITY_PRESET hidden LIBRARY_OUTPUT_DIRECTORY ${data})
target_compile_options(portent_qemu_plugin PRIVATE -O2 -fno-sanitize=all)
target_link_options(portent_qemu_plugin PRIVATE -fno-sanitize=all)
install(TARGETS portent_qemu_plugin LIBRARY DESTINATION ${CMAKE_INSTALL_DATADIR}/portent)
add_dependencies(portent_execute portent_qemu_plugin)

# One harness object per architecture serves every workload.
find_program(PORTENT_CLANG clang-22 REQUIRED)
find_program(PORTENT_LLD ld.lld-22 REQUIRED)
foreach(file keep_function.h cortex_m.ld cortex_m_constants.ld cortex_m_start.c cortex_m_start.h)
  configure_file(runtime/${file} ${data}/harness/${file} COPYONLY)
endforeach()
install(DIRECTORY ${data}/harness DESTINATION ${CMAKE_INSTALL_DATADIR}/portent)

set(aarch64 --target=aarch64-unknown-linux-gnu)
set(systemz --target=s390x-unknown-linux-gnu)
set(thumb --target=thumbv8.1m.main-unknown-none-eabihf)
# The observer calls this code while a function's arguments or results are in the floating-point registers.
set(aarch64_integers -mno-implicit-float)
set(systemz_integers -msoft-float)
set(thumb_integers -mno-implicit-float)

function(portent_runtime name architecture)
  set(object ${data}/harness/${name}.o)
  list(TRANSFORM ARGN PREPEND ${CMAKE_CURRENT_SOURCE_DIR}/runtime/ OUTPUT_VARIABLE sources)
  file(GLOB_RECURSE headers runtime/*.h)
  add_custom_command(OUTPUT ${object} DEPENDS ${sources} ${headers} VERBATIM
                     COMMAND ${PORTENT_CLANG} ${${architecture}} ${${architecture}_integers} -O2 -Wall -Wextra
                             -ffreestanding -fno-vectorize -ffunction-sections -nostdlib -r
                             --ld-path=${PORTENT_LLD} ${sources} -o ${object})
  add_custom_target(portent_runtime_${name} DEPENDS ${object})
  add_dependencies(portent_execute portent_runtime_${name})
endfunction()

portent_runtime(aarch64 aarch64 harness.c aarch64.s linux.c)
portent_runtime(systemz systemz harness.c systemz.s linux.c)
portent_runtime(thumb thumb harness.c thumb.s cortex_m_start.c cortex_m.c memory.c)
portent_runtime(thumb-memory thumb memory.c)  # for microbench, whose calls must run the same instructions
foreach(architecture aarch64 systemz thumb)
  portent_runtime(${architecture}-observer ${architecture} observer/observer.c observer/${architecture}.s)
  portent_runtime(${architecture}-heap ${architecture} observer/heap.c)
endforeach()

# Never built: it tells the linter how to read the harness.
add_library(portent_harness_lint OBJECT EXCLUDE_FROM_ALL
            runtime/harness.c runtime/linux.c runtime/cortex_m_start.c runtime/cortex_m.c runtime/memory.c
            runtime/observer/observer.c runtime/observer/heap.c)
target_compile_options(portent_harness_lint PRIVATE -ffreestanding -fno-sanitize=all)
set_source_files_properties(runtime/cortex_m_start.c runtime/cortex_m.c runtime/memory.c PROPERTIES COMPILE_OPTIONS ${thumb})
