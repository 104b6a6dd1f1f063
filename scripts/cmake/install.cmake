include(CMakePackageConfigHelpers)

install(TARGETS portent)
install(FILES README.md CHANGELOG.md LICENSE TYPE DOC)
install(DIRECTORY docs workloads TYPE DOC)

# scripts/qemu/build puts these in the build.
set(qemu ${PROJECT_BINARY_DIR}/share/portent/qemu)
install(PROGRAMS ${qemu}/bin/qemu-aarch64 ${qemu}/bin/qemu-s390x ${qemu}/bin/qemu-system-arm
        DESTINATION ${CMAKE_INSTALL_DATADIR}/portent/qemu/bin)
install(DIRECTORY ${qemu}/source/ DESTINATION ${CMAKE_INSTALL_DOCDIR}/qemu USE_SOURCE_PERMISSIONS)

set(generated ${PROJECT_BINARY_DIR}/generated)
add_custom_command(
  OUTPUT ${generated}/portent.1 ${generated}/portent
  COMMAND ${CMAKE_COMMAND} -E make_directory ${generated}
  COMMAND portent manual > ${generated}/portent.1
  COMMAND portent completion > ${generated}/portent
  DEPENDS portent sim/cli/text/closing.roff sim/cli/text/completion.bash)
add_custom_target(portent_manual ALL DEPENDS ${generated}/portent.1)
install(FILES ${generated}/portent.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
install(FILES ${generated}/portent DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions)

# Installed headers are a promise to users, so only these and what they include are installed.
set(public_headers
    isa/loop_trace.h isa/program.h isa/loops/region.h isa/trace/trace_file.h models/description/load.h
    sim/analysis/analyse.h sim/codegen/compile.h sim/schedule/modulo/modulo_schedule.h sim/execute/executed_trace.h
    sim/execute/verify/verify.h sim/report/report.h sim/search/compare.h sim/search/tune.h sim/system/context.h
    sim/system/core_module.h sim/system/memory_module.h sim/system/simulate.h)
set(installed_headers)
while(public_headers)
  list(POP_FRONT public_headers header)
  if(NOT header IN_LIST installed_headers)
    list(APPEND installed_headers ${header})
    cmake_path(GET header PARENT_PATH folder)
    install(FILES ${header} DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/portent/${folder})
    file(STRINGS ${header} included REGEX "^#include \"")
    list(TRANSFORM included REPLACE "^#include \"([^\"]*)\".*" "\\1")
    list(APPEND public_headers ${included})
  endif()
endwhile()

set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/Portent)
set(layers support isa description pipeline schedule system reschedule codegen execute analysis input search validate report)
list(TRANSFORM layers PREPEND portent_)
install(TARGETS ${layers} EXPORT PortentTargets ARCHIVE DESTINATION ${CMAKE_INSTALL_LIBDIR}/portent)
install(EXPORT PortentTargets NAMESPACE Portent:: DESTINATION ${package_folder})
configure_package_config_file(scripts/cmake/PortentConfig.cmake.in ${generated}/PortentConfig.cmake
                              INSTALL_DESTINATION ${package_folder}
                              PATH_VARS CMAKE_INSTALL_INCLUDEDIR CMAKE_INSTALL_DATADIR)
write_basic_package_version_file(${generated}/PortentConfigVersion.cmake COMPATIBILITY AnyNewerVersion)
install(FILES ${generated}/PortentConfig.cmake ${generated}/PortentConfigVersion.cmake
              scripts/cmake/dependencies.cmake DESTINATION ${package_folder})

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_NAME portent)
set(CPACK_PACKAGE_CONTACT "The Portent developers")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_COMPRESSION_TYPE zstd)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
file(STRINGS scripts/run-time-packages run_time_packages REGEX "^[^#]")
execute_process(COMMAND gcc -dumpversion OUTPUT_VARIABLE gcc_version OUTPUT_STRIP_TRAILING_WHITESPACE)
list(TRANSFORM run_time_packages REPLACE GCC "${gcc_version}")
list(JOIN run_time_packages ", " CPACK_DEBIAN_PACKAGE_DEPENDS)
set(CPACK_DEBIAN_PACKAGE_SUGGESTS
    "llvm-22-dev, libsystemc-dev, libcapstone-dev, libyaml-cpp-dev, libspdlog-dev, nlohmann-json3-dev, slurm-client")
include(CPack)
