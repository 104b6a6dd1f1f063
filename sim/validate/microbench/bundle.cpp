#include "sim/validate/microbench/bundle.h"

#include <fmt/format.h>
#include <llvm/ADT/StringExtras.h>

#include <string_view>
#include <system_error>
#include <vector>

#include "isa/arch/architecture.h"
#include "isa/registers.h"
#include "isa/support/files.h"
#include "sim/validate/microbench/build_script.h"

namespace portent {
namespace {

constexpr std::size_t least_unrolled_instructions = 32;

std::string loop_function(const std::string& name, const BenchLoop& loop, std::size_t copies,
                          Architecture architecture) {
  std::string text = fmt::format("\n  enter {}\n", name);
  for (const auto& [id, offset] : loop.pointers)
    text += fmt::format("  point {}, {}\n", register_name(architecture, id), offset);
  for (const RegisterId id : loop.zeros) {
    text += fmt::format("  clear_{} {}\n", to_string(file_of(id)), register_name(architecture, id));
  }
  return text + fmt::format("  begin\n  .rept {}\n  {}\n  .endr\n  leave\n", copies,
                            fmt::join(loop.entry.assembly, "\n  "));
}

}  // namespace

std::string c_string(std::string_view text) {
  std::string literal = "\"";
  for (const char character : text) {
    if (character == '"' || character == '\\' || character == '?') literal += '\\';
    literal += llvm::isPrint(character) ? std::string(1, character)
                                        : fmt::format("\\{:03o}", static_cast<unsigned char>(character));
  }
  return literal + '"';
}

void add_shipped(Bundle& bundle, const std::string& name) {
  bundle[name] = read_bytes(data_path("microbench") / name);
}

Bundle loop_bundle(const CoreDescription& core, std::span<const BenchLoop> loops) {
  const Architecture architecture = core.target.architecture;
  const std::string macros = fmt::format("{}.inc", to_string(architecture));
  std::string functions = fmt::format("#include \"{}\"\n", macros);
  std::string declarations;
  std::string table;
  std::string predicted;
  for (std::size_t index = 0; index < loops.size(); ++index) {
    Case entry = loops[index].entry;
    entry.source = "synthetic: predicted from the description of " + core.name;
    predicted += to_json_line(entry) + "\n";
    entry.source = "portent microbench";
    entry.cycles.reset();
    std::string opening = to_json_line(entry);
    opening.pop_back();

    const std::size_t copies = (least_unrolled_instructions - 1) / entry.assembly.size() + 1;
    functions += loop_function(fmt::format("shorter_{}", index), loops[index], copies, architecture);
    functions += loop_function(fmt::format("longer_{}", index), loops[index], 2 * copies, architecture);
    declarations += fmt::format("PortentLoop shorter_{0}, longer_{0};\n", index);
    table += fmt::format("    {{shorter_{0}, longer_{0}, {1}, {2}}},\n", index, copies, c_string(opening));
  }
  Bundle bundle{{"bodies.S", functions},
                {"cases.c", fmt::format("#include \"machine.h\"\n\n{}\nconst struct PortentCase "
                                        "portent_cases[] = {{\n{}    {{0, 0, 0, 0}},\n}};\n",
                                        declarations, table)},
                {"predicted.jsonl", predicted}};
  add_shipped(bundle, macros);
  add_shipped(bundle, "loops.c");
  // The cases' text outgrows a Cortex-M's TCM.
  const Workload placement{.memory = {.constants = {MemoryKind::sram}}};
  add_build_script(bundle, core, placement, {.inputs = {"bodies.S", "cases.c", "loops.c"}});
  return bundle;
}

void write_bundle(const Bundle& bundle, const std::filesystem::path& directory) {
  std::error_code error;
  std::filesystem::create_directories(directory, error);
  if (error) throw Error({directory.string()}, "cannot create this folder: " + error.message());
  // The script marks a folder as ours, in which files may be replaced.
  const std::filesystem::path script = directory / "build.sh";
  const bool ours =
      std::filesystem::exists(script) && read_bytes(script).find("# Builds ./bench.") != std::string::npos;
  for (const auto& [name, bytes] : bundle) {
    if (!ours && std::filesystem::exists(directory / name)) {
      throw Error({(directory / name).string()}, "would be replaced; give -o a new folder");
    }
  }
  for (const auto& [name, bytes] : bundle) write_atomically(directory / name, bytes);
}

}  // namespace portent
