# Most of a file's compile time, and of clang-tidy's, goes to reading these.
function(portent_precompile target)
  list(TRANSFORM ARGN REPLACE ".+" "$<$<COMPILE_LANGUAGE:CXX>:<\\0$<ANGLE-R>>")
  target_precompile_headers(${target} PRIVATE ${ARGN})
  # Without the timestamp ccache can reuse the result.
  target_compile_options(${target} PRIVATE "SHELL:-Xclang -fno-pch-timestamp")
endfunction()

set(standard algorithm array chrono cmath deque filesystem fstream functional map memory numeric optional random ranges
             set span sstream string unordered_map variant vector fmt/format.h)
set(compiler Analysis/LoopInfo Analysis/ScalarEvolution CodeGen/MachineFunctionPass CodeGen/MachineInstrBuilder
             CodeGen/MachineRegisterInfo CodeGen/TargetInstrInfo CodeGen/TargetSubtargetInfo IR/IRBuilder IR/Module
             IR/PatternMatch Target/TargetMachine)
list(TRANSFORM compiler REPLACE ".+" "llvm/\\0.h")

foreach(layer support isa description pipeline execute analysis search cli)
  portent_precompile(portent_${layer} ${standard})
endforeach()
portent_precompile(portent_codegen ${standard} ${compiler})
portent_precompile(portent_system ${standard} systemc tlm)
portent_precompile(portent_validate ${standard} nlohmann/json.hpp)
portent_precompile(portent_report ${standard} nlohmann/json.hpp)

if(PORTENT_TESTS)
  portent_precompile(portent_test_support ${standard} gmock/gmock.h)
  get_directory_property(programs DIRECTORY tests BUILDSYSTEM_TARGETS)
  list(FILTER programs INCLUDE REGEX "_tests$")
  foreach(program ${programs})
    target_precompile_headers(${program} REUSE_FROM portent_test_support)
  endforeach()
endif()
