#include "sim/codegen/scope.h"

#include <fmt/format.h>
#include <llvm/Demangle/Demangle.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/InstrTypes.h>
#include <llvm/IR/Module.h>

#include <vector>

#include "isa/support/cxx_names.h"
#include "isa/support/error.h"

namespace portent {
namespace {

constexpr llvm::StringLiteral scope_mark = "portent-scope";

}  // namespace

std::string function_symbol(const SourceModule& source, const std::string& name) {
  if (name.empty() || llvm::is_contained(source.functions, name)) return name;
  std::vector<std::string> matches;
  std::vector<std::string> names;
  for (const std::string& symbol : source.functions) {
    if (is_known_as(symbol, name)) matches.push_back(symbol);
    names.push_back(source_name(symbol));
  }
  if (matches.empty())
    throw Error({source.file}, fmt::format("there is no function '{}'{}", name, did_you_mean(name, names)));
  if (matches.size() > 1) {
    throw Error({source.file}, fmt::format("'{}' is overloaded; write '{}' or '{}'", name,
                                           llvm::demangle(matches[0]), llvm::demangle(matches[1])));
  }
  return matches.front();
}

void mark_scope(llvm::Module& module, const std::string& symbol) {
  std::vector<llvm::Function*> pending;
  for (llvm::Function& function : module) {
    function.removeFnAttr(scope_mark);
    if (symbol.empty() || function.getName() == symbol) pending.push_back(&function);
  }
  while (!pending.empty()) {
    llvm::Function* function = pending.back();
    pending.pop_back();
    if (function == nullptr || function->isDeclaration() || in_scope(*function)) continue;
    function->addFnAttr(scope_mark);
    for (llvm::Instruction& instruction : llvm::instructions(function)) {
      if (const auto* call = llvm::dyn_cast<llvm::CallBase>(&instruction))
        pending.push_back(call->getCalledFunction());
    }
  }
}

bool in_scope(const llvm::Function& function) { return function.hasFnAttribute(scope_mark); }

}  // namespace portent
