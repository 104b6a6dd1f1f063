#include "isa/program.h"

#include <fmt/format.h>
#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/Twine.h>
#include <llvm/BinaryFormat/Magic.h>
#include <llvm/TargetParser/Triple.h>

#include <algorithm>
#include <utility>

#include "isa/arch/architecture.h"
#include "isa/assemble/assembly.h"
#include "isa/assemble/preprocessor.h"
#include "isa/decode/decoder.h"
#include "isa/program/archive.h"
#include "isa/program/code_image.h"
#include "isa/program/function_names.h"
#include "isa/support/files.h"
#include "isa/text/explanation.h"
#include "isa/text/listing.h"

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

/// A pipe can be read only once, and is taken to be text. Throws for other kinds of code file.
bool is_binary(const std::filesystem::path& path) {
  if (llvm::file_magic magic; std::filesystem::is_regular_file(path) &&
                              !llvm::identify_magic(path.string(), magic) &&
                              magic == llvm::file_magic::bitcode)
    throw Error({path}, "this is LLVM bitcode, as -flto gives; name it .bc, or build it without -flto");
  if (llvm::is_contained({".h", ".hpp", ".hh", ".i", ".ii"}, path.extension()))
    throw Error({path}, "give a .c or .cpp file that includes this one, and uses its functions");
  return path.extension() == ".o" || holds_machine_code(path);
}

bool targets_apple(const std::string& flag) {
  llvm::StringRef triple = flag;
  return triple.consume_front("--target=") && llvm::Triple(triple).isOSDarwin();
}

Program read_text_file(const std::filesystem::path& path, const Target& target,
                       std::span<const std::string> flags) {
  const std::string file = path == "-" ? "<stdin>" : path.string();
  std::string text = read_text(path);
  if (is_listing(text)) return read_listing(text, file, target);
  return read_assembly(
      run_assembler(preprocessed_assembly(std::move(text), path, target, flags), file, target,
                    include_directories_in(flags), {.for_apple = llvm::any_of(flags, targets_apple)}),
      file, target);
}

}  // namespace

const Instruction* Program::at(std::uint64_t address) const {
  const auto found = std::ranges::lower_bound(instructions, address, {}, &Instruction::address);
  return found != instructions.end() && found->address == address ? &*found : nullptr;
}

std::string explain_undecoded(const Instruction& instruction, const Target& target) {
  return instruction.bytes.empty() ? explain_unread(instruction.text, target)
                                   : Decoder(target).explain_failure(instruction.bytes);
}

void require_decoded(std::span<const Instruction> instructions, const Target& target) {
  for (const Instruction& instruction : instructions) {
    if (!instruction.view.opcode.empty()) continue;
    const std::string place =
        instruction.location.line != 0 ? "" : fmt::format("at {:#x}: ", instruction.address);
    const std::string others =
        instruction.function.empty()
            ? ""
            : fmt::format(". It is in '{}'; --function chooses another", source_name(instruction.function));
    throw Error(instruction.location,
                fmt::format("{}{}{}", place, explain_undecoded(instruction, target), others));
  }
}

std::map<std::string, std::string> functions_beyond(std::span<const Instruction> instructions,
                                                    const Target& target) {
  std::map<std::string, std::string> warnings;
  std::optional<Decoder> capable;
  for (const Instruction& instruction : instructions) {
    if (!instruction.view.opcode.empty() || instruction.function.empty() ||
        warnings.contains(instruction.function))
      continue;
    if (!capable) capable.emplace(info_of(target).fullest);
    if (const auto lacked = capable->try_decode(instruction.bytes, instruction.address)) {
      warnings[instruction.function] = fmt::format(
          "{}: '{}' is left out, as its '{}' needs an extension that {} lacks",
          to_string(instruction.location), source_name(instruction.function), lacked->text, target.name);
    }
  }
  return warnings;
}

Program assemble(std::string_view text, const std::string& file, const Target& target,
                 std::span<const std::string> include_directories) {
  if (is_listing(text)) return read_listing(text, file, target);
  return read_assembly(run_assembler(text, file, target, include_directories), file, target);
}

std::string assemble_file(const std::filesystem::path& path, const Target& target,
                          std::span<const std::string> flags) {
  std::string text = read_text(path);
  if (is_listing(text))
    throw Error({path},
                "this is a disassembler's listing, which can be timed but not built; give the object");
  return run_assembler(preprocessed_assembly(std::move(text), path, target, flags), path.string(), target,
                       include_directories_in(flags), {.to_link = true})
      .object;
}

Program load_program(const std::filesystem::path& path, const Target& target,
                     std::span<const std::string> flags) {
  std::vector<Program> programs = load_programs(path, target, flags);
  if (programs.size() > 1)
    throw Error({path}, "this command takes one object; take it out of the library with 'ar x'");
  return std::move(programs[0]);
}

std::vector<Program> load_programs(const std::filesystem::path& path, const Target& target,
                                   std::span<const std::string> flags) {
  std::vector<Program> programs;
  if (!is_binary(path)) {
    programs.push_back(read_text_file(path, target, flags));
    return programs;
  }
  const std::string whole = read_bytes(path);
  const std::string_view bytes = aarch64_part(whole, path);
  const std::vector<ObjectFile> objects = llvm::identify_magic(bytes) == llvm::file_magic::archive
                                              ? archive_members(bytes, path)
                                              : std::vector<ObjectFile>{{path, std::string(bytes)}};
  for (const ObjectFile& object : objects) {
    if (object.bytes.size() > max_program_instructions)
      require_instruction_limit(read_code_image(object.bytes, object.name, target, false), object.name,
                                target);
  }
  for (const ObjectFile& object : objects) programs.push_back(read_object(object.bytes, object.name, target));
  return programs;
}

bool holds_machine_code(const std::filesystem::path& path) {
  using Magic = llvm::file_magic;
  Magic magic;
  // A file that cannot be read is reported when it is opened.
  if (std::error_code unreadable;
      !std::filesystem::is_regular_file(path, unreadable) || llvm::identify_magic(path.string(), magic))
    return false;
  return (magic >= Magic::elf && magic <= Magic::elf_core) ||
         llvm::is_contained({Magic::archive, Magic::macho_object, Magic::macho_executable,
                             Magic::macho_bundle, Magic::macho_dynamically_linked_shared_lib,
                             Magic::macho_universal_binary, Magic::coff_object, Magic::pecoff_executable},
                            magic);
}

}  // namespace portent
