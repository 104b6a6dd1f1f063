# NDEBUG: LLVM's class layouts must match the packaged library's. SC_CPLUSPLUS: likewise for SystemC.
add_compile_definitions(NDEBUG SC_CPLUSPLUS=201703L)
add_compile_options(-Wall -Wextra -Wshadow -Wno-missing-field-initializers $<$<BOOL:${PORTENT_WERROR}>:-Werror>)
# Clang 22 reports a deprecated call inside libstdc++ 12's own stable_sort.
add_compile_options(-Wno-deprecated-declarations $<$<COMPILE_LANGUAGE:CXX>:-ftemplate-backtrace-limit=2>)
# Clang 22 refuses fmt 10's FMT_STRING, which spdlog uses only where it catches a failure to format.
if(fmt_VERSION VERSION_GREATER_EQUAL 10)
  add_compile_definitions(SPDLOG_NO_EXCEPTIONS)
endif()
# So that no installed file names the tree that it was built in.
add_compile_options(-fmacro-prefix-map=${PROJECT_SOURCE_DIR}/=)
# GCC looks for plain ld.lld, which only LLVM's own folder has.
add_link_options(-fuse-ld=lld $<$<CXX_COMPILER_ID:GNU>:-B${LLVM_TOOLS_BINARY_DIR}>)
include_directories(SYSTEM ${LLVM_INCLUDE_DIRS})
if(PORTENT_SANITIZE)
  add_compile_options(-fsanitize=address,undefined,fuzzer-no-link -fno-sanitize-recover=undefined -gline-tables-only)
  add_link_options(-fsanitize=address,undefined)
endif()

# portent_library(NAME [HOT] [USES library...]): the current folder and those below it as one library.
# HOT marks code that runs per simulated instruction, which is optimised in every build type.
# LLVM itself is linked by each executable, statically or shared.
function(portent_library name)
  cmake_parse_arguments(ARG "HOT" "" "USES" ${ARGN})
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *.cpp)
  list(FILTER sources EXCLUDE REGEX "^main\\.cpp$|^support/")  # isa/support is a library of its own
  add_library(portent_${name} STATIC ${sources})
  target_include_directories(portent_${name} PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}>)
  target_link_libraries(portent_${name} PUBLIC ${ARG_USES})
  if(ARG_HOT AND NOT PORTENT_SANITIZE)
    target_compile_options(portent_${name} PRIVATE -O2)
  endif()
endfunction()

# portent_complete_tables(GLOB): in these files, a field that an initialiser leaves out is an error.
function(portent_complete_tables pattern)
  file(GLOB tables CONFIGURE_DEPENDS ${pattern})
  set_source_files_properties(${tables} PROPERTIES COMPILE_OPTIONS -Werror=missing-field-initializers)
endfunction()

# portent_data(SOURCE DESTINATION): a folder that the program reads at run time, as data_path(DESTINATION).
function(portent_data source destination)
  file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/share/portent)
  file(CREATE_LINK ${source} ${PROJECT_BINARY_DIR}/share/portent/${destination} SYMBOLIC)
  install(DIRECTORY ${source}/ DESTINATION ${CMAKE_INSTALL_DATADIR}/portent/${destination})
endfunction()
