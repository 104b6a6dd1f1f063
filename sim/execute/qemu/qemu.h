#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include "isa/target.h"

namespace portent {

/// The QEMU that the architecture's environment variable names, or else Portent's own. It may not exist.
std::filesystem::path qemu_path(Architecture architecture);

/// The same, or an Error that says how to get it.
std::filesystem::path require_qemu(Architecture architecture);

/// Throws the error for a QEMU that ended before it ran a program under the plugin, with what it `said`.
[[noreturn]] void fail_to_start_qemu(Architecture architecture, std::string_view said = "");

/// For a path among QEMU's options, which commas separate.
std::string escape_commas(const std::string& text);

/// The command that runs `elf` on a processor with the target's features, with our plugin and its arguments.
std::vector<std::string> qemu_arguments(const Target& target, const std::string& elf,
                                        const std::string& plugin_arguments);

}  // namespace portent
