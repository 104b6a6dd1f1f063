#pragma once

#include <string>

#include "sim/codegen/front_end.h"

namespace llvm {
class Function;
class Module;
}  // namespace llvm

namespace portent {

/// The symbol of the one function that a user's name stands for, or an Error. An empty name stays empty.
std::string function_symbol(const SourceModule& source, const std::string& name);

/// Marks the functions that decisions apply to: that one and those it calls, or all if `symbol` is empty.
void mark_scope(llvm::Module& module, const std::string& symbol);
bool in_scope(const llvm::Function& function);

}  // namespace portent
