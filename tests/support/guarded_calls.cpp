#include "tests/support/guarded_calls.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <sstream>

#include "isa/support/error.h"
#include "isa/support/files.h"
#include "isa/support/process.h"
#include "tests/support/paths.h"

namespace portent::test {
namespace {

using Words = std::vector<std::string>;

std::filesystem::path beside_driver(const std::string& name) {
  return source_path("tests/support/guarded") / name;
}

const std::string& driver_object(const Target& target) {
  static std::map<std::string, std::string> objects;
  std::string& object = objects[target.cpu + fmt::format("{}", fmt::join(target.features, ""))];
  if (object.empty()) object = clang_object(beside_driver("driver.c"), target, {"-O1", "-fno-pic"});
  return object;
}

/// The table of programs that the driver reads.
std::string table_source(const std::vector<GuardedPair>& pairs) {
  std::string text = fmt::format("#include \"{}\"\n", beside_driver("driver.h").string());
  std::string table;
  for (std::size_t index = 0; index < pairs.size(); ++index) {
    const GuardedPair& pair = pairs[index];
    text += fmt::format("Function program{0}, plain{0};\n", index);
    table +=
        fmt::format("{{{}, plain{}, {:d}, {:d}, {}, {{", pair.built ? fmt::format("program{}", index) : "0",
                    index, pair.may_overlap, pair.nested, pair.only_n);
    for (const TestArray& array : pair.arrays)
      table +=
          fmt::format("{{sizeof({0}), ({0})0.5 != 0, {1}, {2}}},", array.type, array.stride, array.reach);
    table += "}},\n";
  }
  return text + fmt::format("const struct Program programs[] = {{{}}};\nconst int program_count = {};\n",
                            table, pairs.size());
}

Words qemu_command(const Target& target, const std::string& elf) {
  if (target.architecture == Architecture::thumb) {
    return {"qemu-system-arm",
            "-M",
            "mps3-an547",
            "-nodefaults",
            "-nic",
            "none",
            "-display",
            "none",
            "-chardev",
            "stdio,id=out",
            "-semihosting-config",
            "enable=on,chardev=out",
            "-kernel",
            elf};
  }
  if (target.architecture == Architecture::systemz) return {"qemu-s390x", "-cpu", "max", elf};
  return {"qemu-aarch64", "-cpu", fmt::format("max,sve-default-vector-length={}", target.vector_bits / 8),
          elf};
}

/// Runs the programs from `first` until one faults, and returns the next to run.
std::size_t run_from(std::size_t first, const Words& objects, const Target& target,
                     const TemporaryDirectory& folder, Words& outcomes) {
  const std::string elf = folder.path() / "programs.elf";
  Words link{require_program("ld.lld-22", "lld-22"), "-o", elf,
             fmt::format("--defsym=first_program={}", first)};
  if (target.architecture == Architecture::thumb)
    link.push_back("--script=" + beside_driver("driver.ld").string());
  std::ranges::copy(objects, std::back_inserter(link));
  run_or_throw({link});

  const Command qemu{.arguments = qemu_command(target, elf), .directory = folder.path()};
  const ProcessResult result = run_process(qemu);
  std::istringstream lines(result.output);
  std::size_t running = outcomes.size();
  for (std::string line; std::getline(lines, line);) {
    if (line == "done") return outcomes.size();
    if (line.starts_with("program ")) {
      running = std::stoul(line.substr(line.find(' ')));
    } else {
      outcomes.at(running) = line;
    }
  }
  if (running == outcomes.size()) throw Error("the driver did not start: " + explain_failure(qemu, result));
  outcomes[running] = result.timed_out ? "it does not end" : "it faults";
  return running + 1;
}

}  // namespace

std::string clang_object(const std::filesystem::path& file, const Target& target, const Words& flags) {
  Words arguments{require_program("clang-22", "clang-22"), "-c", "-w", "-ffreestanding", "-o-", file};
  std::ranges::copy(clang_target_flags(target), std::back_inserter(arguments));
  std::ranges::copy(flags, std::back_inserter(arguments));
  return run_or_throw({arguments});
}

Words run_guarded_pairs(const std::vector<GuardedPair>& pairs, const Words& objects, const Target& target) {
  const TemporaryDirectory folder;
  Words files{
      folder.write("driver.o", driver_object(target)),
      folder.write("table.o", clang_object(folder.write("table.c", table_source(pairs)), target, {}))};
  for (const std::string& object : objects)
    files.push_back(folder.write(fmt::format("{}.o", files.size()), object));
  Words outcomes(pairs.size());
  for (std::size_t next = 0; next < pairs.size();) next = run_from(next, files, target, folder, outcomes);
  return outcomes;
}

}  // namespace portent::test
