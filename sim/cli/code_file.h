#pragma once

#include <filesystem>
#include <string>

#include "sim/search/kernel.h"

namespace portent {

/// Where generated code goes. The name says in which form: .s, .o or .ll; "-" is assembly on standard output.
class CodeFile {
 public:
  /// Throws for any other name, and for the input's own.
  CodeFile(std::string path, const std::filesystem::path& input);

  Compiled write(const Kernel& kernel, const Decisions& decisions) const;

 private:
  std::string path_;
  std::string Compiled::* form_ = &Compiled::assembly;
};

}  // namespace portent
