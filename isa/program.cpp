#include "isa/program.h"

#include <fmt/format.h>
#include <llvm/ADT/Twine.h>
#include <llvm/BinaryFormat/Magic.h>

#include <algorithm>
#include <utility>

#include "isa/clang.h"
#include "isa/decoder.h"
#include "isa/mc/assembly.h"
#include "isa/support/files.h"
#include "isa/support/process.h"

namespace portent {
namespace {

std::vector<std::string> include_directories_in(std::span<const std::string> flags) {
  std::vector<std::string> directories;
  for (std::size_t n = 0; n < flags.size(); ++n) {
    if (flags[n] == "-I" && n + 1 < flags.size()) {
      directories.push_back(flags[++n]);
    } else if (flags[n].starts_with("-I")) {
      directories.push_back(flags[n].substr(2));
    }
  }
  return directories;
}

/// A pipe can be read only once, and is taken to be text.
bool is_object(const std::filesystem::path& path) {
  llvm::file_magic magic;
  if (path.extension() == ".o") return true;
  if (!std::filesystem::is_regular_file(path) || llvm::identify_magic(path.string(), magic)) return false;
  return magic >= llvm::file_magic::elf && magic <= llvm::file_magic::elf_core;
}

/// The preprocessor's -C keeps the comments, and with them the markers.
std::string assembly_text(const std::filesystem::path& path, const Target& target,
                          std::span<const std::string> flags) {
  std::string text = read_text(path);
  if (path.extension() != ".S") return text;
  return run_or_throw(
      clang_command(target, path, {{flags.begin(), flags.end()}, {"-E", "-C", "-x", "assembler-with-cpp"}}));
}

}  // namespace

const Instruction* Program::at(std::uint64_t address) const {
  const auto found = std::ranges::lower_bound(instructions, address, {}, &Instruction::address);
  return found != instructions.end() && found->address == address ? &*found : nullptr;
}

void require_decoded(std::span<const Instruction> instructions, const Target& target) {
  for (const Instruction& instruction : instructions) {
    if (!instruction.view.opcode.empty()) continue;
    const std::string place =
        instruction.location.line != 0 ? "" : fmt::format("at {:#x}: ", instruction.address);
    throw Error(instruction.location, place + Decoder(target).explain_failure(instruction.bytes));
  }
}

Program assemble(std::string_view text, const std::string& file, const Target& target,
                 std::span<const std::string> include_directories) {
  return read_assembly(run_assembler(text, file, target, include_directories), file, target);
}

std::string assemble_to_object(std::string_view text, const std::string& file, const Target& target,
                               std::span<const std::string> include_directories) {
  return run_assembler(text, file, target, include_directories).object;
}

std::string assemble_file(const std::filesystem::path& path, const Target& target,
                          std::span<const std::string> flags) {
  return run_assembler(assembly_text(path, target, flags), path.string(), target,
                       include_directories_in(flags), true)
      .object;
}

Program load_program(const std::filesystem::path& path, const Target& target,
                     std::span<const std::string> flags) {
  const std::string file = path == "-" ? "<stdin>" : path.string();
  if (is_object(path)) return read_object(read_bytes(path), file, target);
  return assemble(assembly_text(path, target, flags), file, target, include_directories_in(flags));
}

}  // namespace portent
