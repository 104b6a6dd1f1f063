#include "isa/assemble/directives.h"

#include <llvm/ADT/APFloat.h>
#include <llvm/Support/Error.h>

#include "isa/arch/architecture.h"
#include "isa/arch/names.h"
#include "isa/assemble/size_limits.h"

namespace portent {
namespace {

/// `.print` would write among the results. The others serve listings and old debuggers, and LLVM has none.
constexpr std::string_view pointless_directives =
    ".print .func .endfunc .eject .list .nolist .title .sbttl .psize .stab? .ln .tag .loc_mark_labels "
    ".attach_to_group .vtable_* .force_thumb .mri";

/// Under `.subsections_via_symbols`, a conditional branch could not go to a named label.
constexpr std::string_view linker_directives = ".subsections_via_symbols .loh .addrsig* .cfi_b_key_frame";

/// Each is part of a sequence that a cut may have split.
constexpr std::string_view unwinding_directives =
    ".cfi_* .seh_* .fnstart .fnend .cantunwind .save .vsave .pad .setfp .movsp .personality* .handlerdata "
    ".unwind_raw .data_region .end_data_region .size";

void respell_half_precision(std::string& operand, const llvm::fltSemantics& format) {
  llvm::APFloat value(format);
  if (!llvm::errorToBool(value.convertFromString(operand, llvm::APFloat::rmNearestTiesToEven).takeError()))
    operand = std::to_string(value.bitcastToAPInt().getZExtValue());
}

}  // namespace

DirectiveKind kind_of_directive(std::string_view name, const AssemblyJob& job) {
  const bool is_fragment = job.labels != nullptr;
  return {
      .may_be_code = is_any(name, ".inst* .insn .byte .short .word .long"),
      .is_instruction = is_any(name, ".inst .inst.? .insn"),
      .is_data = is_any(name,
                        ".?byte .byte .short .?word .word .int .long .quad .?leb128 .string .asci? .sec*32 "
                        ".secidx .rva"),
      .opens_expansion = is_any(name, ".macro .rep .rept .irp .irpc"),
      .closes_expansion = is_any(name, ".endm .endmacro .exitm .endr"),
      .ignored = is_any(name, pointless_directives) ||
                 is_any(name, info_of(job.target).assembly.ignored_directives) ||
                 (!job.keeps_debug_info && is_any(name, ".loc .file .cv_*")) ||
                 (!job.to_link && is_any(name, linker_directives)) ||
                 (is_fragment && is_any(name, unwinding_directives)),
      .optional = is_any(name, ".arch .arch_extension .cpu"),
      .paired = is_fragment && is_any(name, ".previous .pushsection .popsection .def .scl .type .endef"),
      .respelled = is_any(name, ".align .balign .p2align .even .float16 .bfloat16"),
      .limited = SizeLimits::watches(name),
  };
}

void add_gnu_directives(llvm::MCAsmParser& parser) {
  parser.addAliasForDirective(".eqv", ".set");
  parser.addAliasForDirective(".even", ".balign");
  for (const char* name : {".hword", ".float16", ".bfloat16"}) parser.addAliasForDirective(name, ".2byte");
}

void respell_directive(Statement& directive) {
  auto& [name, operands] = directive;
  if (name == ".even") {
    operands = {"2"};
  } else if (name.ends_with("float16")) {
    for (std::string& operand : operands)
      respell_half_precision(operand,
                             name == ".float16" ? llvm::APFloat::IEEEhalf() : llvm::APFloat::BFloat());
  } else {
    // To GNU as, a maximum of 0 is none.
    if (operands.size() == 3 && literal_value(operands[2]) == 0) operands.pop_back();
    while (!operands.empty() && operands.back().empty()) operands.pop_back();
  }
}

}  // namespace portent
