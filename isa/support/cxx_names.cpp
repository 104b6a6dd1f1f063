#include "isa/support/cxx_names.h"

#include <llvm/Demangle/Demangle.h>

#include <cstdlib>
#include <memory>

namespace portent {

std::string source_name(const std::string& symbol) {
  llvm::ItaniumPartialDemangler demangler;
  if (!symbol.starts_with("_Z") || demangler.partialDemangle(symbol.c_str()) || !demangler.isFunction()) {
    return symbol;
  }
  std::size_t size = 0;
  const std::unique_ptr<char, decltype(&std::free)> name(demangler.getFunctionName(nullptr, &size),
                                                         std::free);
  return name.get();
}

bool is_known_as(const std::string& symbol, const std::string& typed) {
  const std::string name = source_name(symbol);
  return name == typed || name.ends_with("::" + typed) || llvm::demangle(symbol) == typed;
}

}  // namespace portent
