#include "sim/execute/qemu/qemu.h"

#include <fmt/format.h>
#include <llvm/ADT/StringRef.h>

#include <cstdlib>

#include "isa/support/error.h"
#include "isa/support/files.h"
#include "isa/support/process.h"
#include "sim/execute/platform/platform.h"

namespace portent {
namespace {

std::string named_qemu(Architecture architecture) {
  const char* name = std::getenv(platform_of(architecture).qemu.variable);
  return name != nullptr ? name : "";
}

std::string qemu_remedy(Architecture architecture, llvm::StringRef said = "") {
  if (named_qemu(architecture).empty()) {
    return std::string(said.contains("error while loading shared libraries")
                           ? "install or reinstall libglib2.0-0, libfdt1 and zlib1g"
                           : how_to_restore_portent);
  }
  const QemuProgram& qemu = platform_of(architecture).qemu;
  return fmt::format("unset {} to use Portent's own, or name a {} {} that was built with plugins",
                     qemu.variable, qemu.name, qemu.versions);
}

}  // namespace

std::filesystem::path qemu_path(Architecture architecture) {
  const std::string named = named_qemu(architecture);
  if (named.empty())
    return std::filesystem::absolute(data_path("qemu/bin") / platform_of(architecture).qemu.name);
  return std::filesystem::absolute(find_program(named).value_or(named));
}

std::filesystem::path require_qemu(Architecture architecture) {
  std::filesystem::path path = qemu_path(architecture);
  if (find_program(path.native()) && !std::filesystem::is_directory(path)) return path;
  const std::string named = named_qemu(architecture);
  throw Error(fmt::format("{}; {}",
                          named.empty() ? fmt::format("Portent's QEMU, {}, is missing", path.string())
                                        : fmt::format("{} is '{}', which is not a QEMU that can be run",
                                                      platform_of(architecture).qemu.variable, named),
                          qemu_remedy(architecture)));
}

void fail_to_start_qemu(Architecture architecture, std::string_view said) {
  const llvm::StringRef words = llvm::StringRef(said).take_back(1000).trim();
  throw Error(fmt::format("QEMU did not start the program with Portent's plugin; {}{}",
                          qemu_remedy(architecture, said),
                          words.empty() ? "" : ". It said:\n" + words.str()));
}

std::string escape_commas(const std::string& text) {
  std::string escaped;
  for (const char letter : text) escaped.append(letter == ',' ? 2 : 1, letter);
  return escaped;
}

std::vector<std::string> qemu_arguments(const Target& target, const std::string& elf,
                                        const std::string& plugin_arguments) {
  const QemuMachine machine = platform_of(target).qemu_machine(target);
  const std::string plugin = fmt::format(
      "file={},{}{}", escape_commas(std::filesystem::absolute(data_path("portent_qemu_plugin.so"))),
      plugin_arguments, machine.plugin_arguments);
  Arguments command = {require_qemu(target.architecture), "-plugin", plugin};
  command.insert(command.end(), machine.options.begin(), machine.options.end());
  command.push_back(elf);
  return command;
}

}  // namespace portent
