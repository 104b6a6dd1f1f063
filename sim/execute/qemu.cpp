#include "sim/execute/qemu.h"

#include <fmt/format.h>

#include <cstdlib>
#include <string_view>

#include "isa/decoder.h"
#include "isa/support/files.h"
#include "isa/support/process.h"

namespace portent {
namespace {

using namespace std::string_view_literals;

std::optional<std::filesystem::path> find_aarch64_qemu() {
  if (const char* chosen = std::getenv("PORTENT_QEMU_AARCH64"); chosen != nullptr && *chosen != '\0') {
    if (const auto path = find_program(chosen)) return std::filesystem::absolute(*path);
    throw Error(fmt::format("PORTENT_QEMU_AARCH64 is '{}', which is not a QEMU that can be run", chosen));
  }
  if (auto path = find_program(data_path("qemu/bin/qemu-execve-aarch64").string())) return path;
  if (auto path = find_program("qemu-execve-aarch64")) return path;
  return find_program("qemu-aarch64");
}

bool implements(const Target& target, std::string_view instruction) {
  return Decoder(target).try_decode(instruction, 0).has_value();
}

// The C library chooses its memcpy by the processor's features, so QEMU must not offer what the core lacks.
std::string aarch64_processor(const Target& target) {
  if (!has_sve(target)) return "max,pauth-impdef=on,sme=off,sve=off";
  return fmt::format("max,pauth-impdef=on,sve-default-vector-length={}", target.vector_bits / 8);
}

std::string z_processor(const Target& target) {
  constexpr std::string_view mvcrl = "\xe5\x0a\x10\x00\x20\x00"sv;
  return implements(target, mvcrl) ? "max" : "max,minste3=off,vxeh2=off";
}

std::string escape_commas(const std::string& text) {
  std::string escaped;
  for (const char letter : text) escaped.append(letter == ',' ? 2 : 1, letter);
  return escaped;
}

}  // namespace

bool has_sve(const Target& target) {
  constexpr std::string_view ptrue = "\xe0\xe3\x18\x25";
  return target.architecture == Architecture::aarch64 && implements(target, ptrue);
}

QemuProgram find_qemu(Architecture architecture) {
  if (architecture == Architecture::thumb)
    return {"qemu-system-arm", "qemu-system-arm", find_program("qemu-system-arm")};
  if (architecture == Architecture::systemz) return {"qemu-s390x", "qemu-user", find_program("qemu-s390x")};
  return {"qemu-aarch64", "qemu-user", find_aarch64_qemu()};
}

std::vector<std::string> qemu_arguments(const Target& target, const std::string& elf,
                                        const std::string& plugin_arguments) {
  const QemuProgram qemu = find_qemu(target.architecture);
  if (!qemu.path) {
    throw Error(fmt::format(
        "running a workload on {} needs QEMU, and {} is not on PATH; install the Debian package {}",
        target.name, qemu.name, qemu.package));
  }
  const std::string plugin =
      fmt::format("file={},{}", escape_commas(std::filesystem::absolute(data_path("portent_qemu_plugin.so"))),
                  plugin_arguments);
  if (target.architecture == Architecture::thumb) {
    return {*qemu.path,
            "-machine",
            "mps3-an547",
            "-accel",
            "tcg,tb-size=32",
            "-nodefaults",
            "-nic",
            "none",
            "-display",
            "none",
            "-chardev",
            "stdio,id=console",
            "-semihosting-config",
            "enable=on,target=native,chardev=console",
            "-plugin",
            plugin,
            "-kernel",
            elf};
  }
  const bool z = target.architecture == Architecture::systemz;
  return {*qemu.path,
          "-cpu",
          z ? z_processor(target) : aarch64_processor(target),
          "-U",
          "LD_LIBRARY_PATH",
          "-seed",
          "1",
          "-plugin",
          plugin,
          elf};
}

}  // namespace portent
