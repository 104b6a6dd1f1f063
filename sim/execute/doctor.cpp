// Each prerequisite is tried alone, after those that it needs, so that a fault is laid at the right door.

#include "sim/execute/doctor.h"

#include <fmt/format.h>
#include <llvm/ADT/StringRef.h>

#include <algorithm>
#include <cstdlib>
#include <filesystem>
#include <functional>
#include <list>

#include "isa/support/files.h"
#include "isa/support/process.h"
#include "sim/execute/platform/platform.h"
#include "sim/execute/qemu/emulation.h"
#include "sim/execute/qemu/qemu.h"

namespace portent {
namespace {

namespace fs = std::filesystem;
using State = Prerequisite::State;

constexpr const char* ordinary_c = R"(
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
volatile long long one = 1;
void function(void) {
  char* text = malloc(32);
  snprintf(text, 32, "%d", (int)(cbrt(27.5 * one) + (one << 40) / (one << 38)));
  if (strcmp(text, "7") != 0) __builtin_trap();
  free(text);
})";

Target any_target(Architecture architecture) {
  return {architecture, std::string(to_string(architecture)),
          std::string(info_of(architecture).plainest_cpu)};
}

/// Builds and calls `function`, or throws.
void run_sample(Architecture architecture, std::string_view source) {
  const TemporaryDirectory folder;
  folder.write("sample.c", source);
  const Workload workload = parse_workload("{sources: sample.c, function: function, limits: {seconds: 20}}",
                                           folder.path() / "sample.yaml");
  const Executable executable = ExecutableBuilder(workload, any_target(architecture)).build();
  HarnessPlan plan(executable);
  plan.add_calls(make_inputs(workload, architecture, {}), 1, 1);
  Emulation run(executable, plan, Emulation::Detail::calls, workload.limits.instructions);
  if (const std::string failure = run.finish().failure; !failure.empty()) throw Error(failure);
}

std::string install(std::string_view packages) { return fmt::format("run: sudo apt install {}", packages); }
std::string reinstall(std::string_view packages) { return install(fmt::format("--reinstall {}", packages)); }

/// The first lines of a tool's complaint give its cause.
std::string first_lines(llvm::StringRef text) {
  std::size_t end = 0;
  for (int line = 0; line < 3 && end != std::string::npos; ++line) end = text.find('\n', end + 1);
  return text.take_front(end).rtrim().str();
}

class Examination {
 public:
  using Needs = std::vector<const Prerequisite*>;

  /// `trial` throws if the entry does not work. Without a `remedy`, its error must give one.
  const Prerequisite* add(Prerequisite entry, const Needs& needs, const std::function<void()>& trial,
                          const std::string& remedy = "") {
    const auto unmet =
        std::ranges::find_if(needs, [](const auto* need) { return need->state != State::found; });
    if (unmet != needs.end()) {
      entry.state = State::untried;
      entry.problem = fmt::format("trying it needs {}; see above", (*unmet)->name);
      return &entries_.emplace_back(entry);
    }
    try {
      trial();
    } catch (const std::exception& error) {
      entry.state = State::broken;
      entry.problem = remedy.empty() ? error.what() : first_lines(error.what()) + "\n" + remedy;
    }
    return &entries_.emplace_back(entry);
  }

  const Prerequisite* add_missing(Prerequisite entry, std::string remedy) {
    entry.state = State::missing;
    entry.problem = std::move(remedy);
    return &entries_.emplace_back(entry);
  }

  /// It is run with `arguments`. `parts` are the other packages that hold some of it.
  const Prerequisite* add_program(Prerequisite entry, std::string_view package, std::string_view parts,
                                  Arguments arguments) {
    const std::optional<fs::path> path = find_program(entry.name);
    if (!path) return add_missing(entry, install(package));
    entry.path = *path;
    arguments.insert(arguments.begin(), *path);
    const bool packaged = path->parent_path() == "/usr/bin" || path->parent_path() == "/bin";
    return add(
        entry, {}, [&] { run_or_throw({.arguments = arguments, .time_limit = std::chrono::seconds(20)}); },
        packaged ? reinstall(fmt::format("{} {}", package, parts))
                 : "take this one off PATH, and " + install(package));
  }

  std::vector<Prerequisite> entries() const { return {entries_.begin(), entries_.end()}; }

 private:
  std::list<Prerequisite> entries_;
};

const Prerequisite* add_own_files(Examination& all) {
  Prerequisite entry{"Portent's own files", "the cores' descriptions, reports and the harness"};
  try {
    entry.path = data_path("").parent_path();
  } catch (const Error& error) {
    return all.add_missing(entry, error.what());
  }
  const auto require_all = [] {
    std::vector<std::string> parts = {
        "configs", "cli", "html", "microbench", "portent_qemu_plugin.so", "harness/cortex_m.ld"};
    for (const Architecture architecture : all_architectures()) {
      for (const char* kind : {"", "-observer", "-heap"})
        parts.push_back(fmt::format("harness/{}{}.o", to_string(architecture), kind));
    }
    std::erase_if(parts, [](const std::string& part) {
      return fs::exists(data_path(part)) && !fs::is_empty(data_path(part));
    });
    if (!parts.empty()) throw Error(fmt::format("it lacks {}", fmt::join(parts, ", ")));
  };
  return all.add(entry, {}, require_all,
                 std::getenv("PORTENT_DATA") != nullptr ? "PORTENT_DATA names this folder; unset it"
                                                        : std::string(how_to_restore_portent));
}

const Prerequisite* add_temporary_folder(Examination& all) {
  constexpr std::size_t room_for_a_workload = 4 << 20;
  return all.add(
      {.name = "the temporary folder", .enables = "workloads and searches", .path = temporary_root()}, {},
      [] { TemporaryDirectory().write("trial", std::string(room_for_a_workload, ' ')); });
}

const Prerequisite* add_qemu(Examination& all, Architecture architecture, const Examination::Needs& needs) {
  const std::string_view family = info_of(architecture).family;
  Prerequisite entry{fmt::format("QEMU for {}", family), fmt::format("workloads on {}", family)};
  try {
    entry.path = require_qemu(architecture);
  } catch (const Error& error) {
    return all.add_missing(entry, error.what());
  }
  return all.add(entry, needs, [&] { run_sample(architecture, "void function(void) {}"); });
}

void add_libraries(Examination& all, Architecture architecture, const Examination::Needs& needs) {
  const Platform& platform = platform_of(architecture);
  const Target target = any_target(architecture);
  Prerequisite entry{fmt::format("libraries for {}", info_of(architecture).family),
                     fmt::format("the C{} headers, library calls and drivers",
                                 info_of(architecture).bare_metal ? "" : " and C++")};
  const std::string packages = platform.library_packages(target);
  entry.path = platform.find_libraries(target).value_or("");
  // It is clang that knows where they are.
  if (entry.path.empty() && needs.front()->state == State::found) {
    all.add_missing(entry, reinstall(packages));
  } else {
    all.add(entry, needs, [&] { run_sample(architecture, ordinary_c); }, reinstall(packages));
  }
}

}  // namespace

std::vector<Prerequisite> examine_prerequisites() {
  Examination all;
  const Examination::Needs basics = {
      all.add_program({"clang-22", "C, C++ and .S inputs, and workloads"}, "clang-22",
                      "libclang-common-22-dev libclang-cpp22 libllvm22",
                      {"-fsyntax-only", "-include", "stddef.h", "-xc", "-"}),
      all.add_program({"ld.lld-22", "workloads"}, "lld-22", "libllvm22", {"--version"}), add_own_files(all),
      add_temporary_folder(all)};
  for (const Architecture architecture : all_architectures()) {
    Examination::Needs needs = basics;
    needs.push_back(add_qemu(all, architecture, basics));
    add_libraries(all, architecture, needs);
  }
  // It is not tried, as even its --version needs a cluster's configuration.
  const std::optional<fs::path> sbatch = find_program("sbatch");
  const Prerequisite slurm{
      .name = "sbatch", .enables = "sweep --slurm", .optional = true, .path = sbatch.value_or("")};
  sbatch ? all.add(slurm, {}, [] {}) : all.add_missing(slurm, install("slurm-client"));
  return all.entries();
}

}  // namespace portent
