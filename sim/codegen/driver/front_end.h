#pragma once

#include <filesystem>
#include <map>
#include <span>
#include <string>
#include <vector>

#include "isa/target.h"

namespace portent {

/// How many parameters of a function are passed in each class of register.
struct ParameterCounts {
  unsigned integers = 0;  ///< and pointers
  std::vector<unsigned> float_bits;
};

/// One input as unoptimised LLVM IR, from which every variant is compiled.
struct SourceModule {
  std::string file;
  std::string bitcode;
  std::vector<std::string> flags;                     ///< the user's
  std::vector<std::string> llvm_options;              ///< for LLVM's passes, as the flags ask
  std::vector<std::string> functions;                 ///< the symbols of the functions that it defines
  bool simplified = false;                            ///< by prepare_source()
  bool partial = false;                               ///< which left out some of the file's functions
  std::string diagnostics;                            ///< clang's warnings
  std::map<std::string, ParameterCounts> parameters;  ///< of each function that takes only scalars
  std::map<std::string, unsigned>
      first_loops;  ///< if partial: the number of each function's, in the whole file
};

/// Whether the name is that of C, C++ or LLVM IR (.ll, .bc).
bool is_compilable(const std::filesystem::path& file);

/// Runs clang once, with line tables, at -O3 unless `flags` name a level. IR is read as it is.
/// A flag that would change results or the ABI, and that compile() cannot honour, is an Error.
SourceModule load_source(const std::filesystem::path& file, const Target& target,
                         std::span<const std::string> flags = {});

}  // namespace portent
