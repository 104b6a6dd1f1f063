#include "sim/codegen/arch/back_end_facts.h"

#include "sim/codegen/arch/gnu_spelling.h"
#include "sim/codegen/workarounds/workarounds.h"

namespace portent {
namespace {

constexpr int zero = PseudoOpcode::zero;

const BackEndFacts aarch64_back_end{
    .instruction_selector = "aarch64-isel",
    .workarounds = {narrow_partial_sums},
    .pseudo_opcodes =
        {
            {"((ADD|SUB|AND|BIC|EON|EOR|ORN|ORR)S?[WX])rr", R"(\1rs)"},
            {"(.*)_ZPZ(ZZ|Z|I)_([BHSD])_(UNDEF|ZERO)", R"(\1_ZPm\2_\3)"},
            {"(.*)_(UNDEF|ZERO|CONSTRUCTIVE)", R"(\1)"},
            {"(AESI?MCrr)Tied", R"(\1)"},
            {"BSP(v.*)", R"(BSL\1)"},
            {"MOVi32imm", "MOVZWi"},
            {"MOVi64imm", "MOVZXi"},
            {"(MOVaddr.*|LOADgot)", "ADRP"},
            {"FMOV[HSD]0", "MOVID"},
            {"PTEST_PP_.*", "PTEST_PP"},
            {"RET_ReallyLR", "RET"},
            {"TCRETURNdi", "B"},
        },
    .unmarked_copies = {"FMOVHr", "FMOVSr", "FMOVDr", "MOVPRFX_ZZ"},
    .or_copies = {"ORRv16i8", "ORRv8i8", "ORR_ZZZ"},
    .for_gnu_as = aarch64_for_gnu_as,
    .no_select_optimiser = "-enable-select-opt",
};

const BackEndFacts thumb_back_end{
    .instruction_selector = "arm-isel",
    .workarounds = {protect_vector_inductions, bound_gather_offsets, keep_nans_unordered,
                    check_tail_predication},
    .pseudo_opcodes =
        {
            {"t2MOVCCr", "tMOVr", {0, 2}},
            {"t2(MOV|MVN)CC(i|i16)", R"(t2\1\2)", {0, 2}},
            {"t2MOVCCi32imm", "t2MOVi16", {0, 2}},
            {"t2MOVCCasr", "t2ASRri", {0, 2}},
            {"t2MOVCClsl", "t2LSLri", {0, 2}},
            {"t2MOVCClsr", "t2LSRri", {0, 2}},
            {"t2MOVCCror", "t2RORri", {0, 2}},
            {"VMOV[HS]cc", "VMOVS", {0, 2}},
            {"VMOVDcc", "VMOVD", {0, 2}},
            {"t2MOVi32imm", "t2MOVi16"},
            {"t2LEApcrel(JT)?", "t2ADR"},
            {"(t2STR[BH]?)_preidx", R"(\1_PRE)"},
            {"MQPRCopy", "MVE_VORR", {0, 1, 1}},
            {"t2DoLoopStart(TP)?", "t2DLS"},
            {"t2WhileLoopStart.*", "t2WLS"},
            {"t2LoopEndDec", "t2LEUpdate"},
            {"tBX_RET", "tBX"},
        },
    .or_copies = {"MVE_VORR"},
    .pipeliner_feature = "+use-mipipeliner",
    .for_gnu_as = thumb_for_gnu_as,
};

const BackEndFacts systemz_back_end{
    .instruction_selector = "systemz-isel",
    .pseudo_opcodes =
        {
            {"(LOC|LOCR|LOCHI|STOC|SELR)Mux", R"(\1Asm)"},
            {"(LOC|STOC|SEL|BRC)(G|R|GR|HI|GHI|FH|FHR|HHI)?", R"(\1\2Asm)"},
            {"([INOX]I)FMux", R"(\1LF)"},
            {"([INOX]I|TM)([LH])Mux", R"(\1L\2)"},
            {"RISB(Mux|G32)", "RISBG"},
            {"RISB([LH])[LH]", R"(RISB\1G)"},
            {"(.*)Mux(K?)", R"(\1\2)"},
            {"([INOX]I[LH][FLH]|TM[LH][LH])64", R"(\1)"},
            {"(IC|LDE|LDR)32(Y?)", R"(\1\2)"},
            {"(L[CNP]DFR)_(16|32)", R"(\1)"},
            {"VL16", "VLREPH"},
            {"VL32", "VLREPF"},
            {"VL64", "VLREPG"},
            {"VST16", "VSTEH"},
            {"VST32", "VSTEF"},
            {"VST64", "VSTEG"},
            {"VLR(16|32|64)", "VLR"},
            {"VLVGP32", "VLVGP"},
            {"LEFR(_16)?", "VLVGF", {0, 0, 1, zero, zero}},
            {"LFER(_16)?", "VLGVF", {0, 1, zero, zero}},
            {"WFLLS", "WLDEB"},
            {"VFLLS", "VLDEB"},
            {"WFLRD", "WLEDB"},
            {"VFLRD", "VLEDB"},
            {"(MVC|CLC|[NOX]C)(Imm|Reg)", R"(\1)"},
            {"EXRL_Pseudo", "EXRL", {1, 0}},
            {"Return", "BR"},
        },
    .unmarked_copies = {"LDR32", "VLR32", "VLR64", "VLR"},
    .for_gnu_as = [](const std::string& assembly, const Target&) { return assembly; },
    .selects_floats = false,
};

}  // namespace

const BackEndFacts& back_end_facts(Architecture architecture) {
  switch (architecture) {
    case Architecture::aarch64:
      return aarch64_back_end;
    case Architecture::thumb:
      return thumb_back_end;
    case Architecture::systemz:
      break;
  }
  return systemz_back_end;
}

}  // namespace portent
