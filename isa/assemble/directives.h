// What Portent does with each directive before LLVM sees it.
#pragma once

#include <llvm/MC/MCParser/MCAsmParser.h>

#include <string_view>

#include "isa/assemble/assembler.h"

namespace portent {

struct DirectiveKind {
  bool may_be_code = false;
  bool is_instruction = false;
  bool is_data = false;
  bool opens_expansion = false;
  bool closes_expansion = false;
  bool ignored = false;
  bool optional = false;   ///< an error in it is passed over
  bool paired = false;     ///< with another, which may lie outside a fragment
  bool respelled = false;  ///< see respell_directive()
  bool limited = false;    ///< see SizeLimits
};

/// `name` is in lower case.
DirectiveKind kind_of_directive(std::string_view name, const AssemblyJob& job);

/// Gives the parser GNU's directives that are another's with different operands.
void add_gnu_directives(llvm::MCAsmParser& parser);

/// Turns operands that only GNU as takes into LLVM's form.
void respell_directive(Statement& directive);

}  // namespace portent
