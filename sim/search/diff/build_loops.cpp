#include "sim/search/diff/build_loops.h"

#include <algorithm>
#include <map>

#include "isa/arch/names.h"
#include "isa/loops/loop_finder.h"
#include "isa/loops/unmeasurable_loops.h"
#include "isa/program/function_names.h"
#include "sim/input/instructions.h"

namespace portent {
namespace {

/// A build tree holds the same code several times over, so only the first of these kinds that it has counts.
std::vector<std::filesystem::path> files_in(const std::filesystem::path& folder) {
  enum Kind : std::uint8_t { object, linked, assembly, source };
  std::map<Kind, std::vector<std::filesystem::path>> found;
  for (auto entry = std::filesystem::recursive_directory_iterator(folder); entry != end(entry); ++entry) {
    const std::filesystem::path& file = entry->path();
    // CMake's probes of the compiler are no part of the build.
    if (is_any(file.filename().native(), ".* CompilerId* CMakeDetermine*")) {
      entry.disable_recursion_pending();
    } else if (!entry->is_regular_file() ||
               (entry->is_symlink() && contains(file.filename().native(), ".so"))) {
      continue;
    } else if (holds_machine_code(file)) {
      found[is_any(file.extension().native(), ".o .obj") ? object : linked].push_back(file);
    } else if (is_any(file.extension().native(), ".s .S") || is_compilable(file)) {
      found[is_compilable(file) ? source : assembly].push_back(file);
    }
  }
  if (found.empty())
    throw Error({folder}, "this folder holds no object, archive, program, assembly or source");
  std::vector<std::filesystem::path> files = found.begin()->second;
  std::ranges::sort(files);
  return files;
}

/// "crc32" for "lib/libz.a(crc32.c.o)".
std::string unit_of(const std::string& file) {
  const std::string name = file.substr(file.find_last_of("/(") + 1);
  return name.substr(0, name.find('.'));
}

void add_regions(const Program& code, BuildFunction& function) {
  const auto branches = [](const Instruction& each) {
    return each.control != ControlFlow::none && each.control != ControlFlow::function_return;
  };
  const auto end = std::ranges::find(code.instructions, ControlFlow::function_return, &Instruction::control);
  const std::size_t loops = LoopFinder(code.instructions).headers().size();
  std::size_t with_calls = 0;
  for (const UnmeasurableLoop& loop : find_unmeasurable_loops(code)) {
    if (loop.body.size() > 1) function.unmeasured.push_back(loop.reason);
    with_calls += loop.body.size() > 1 ? 1 : 0;
  }
  if (loops == 0 ? std::any_of(code.instructions.begin(), end, branches) : with_calls == loops) return;
  try {
    for (Region& region : find_regions(code, {.outer_loops = true})) {
      if (!region.remainder) function.regions.push_back(std::move(region));
    }
  } catch (const Error& error) {
    function.unmeasured.emplace_back(error.what());
  }
}

void add_program(Program program, std::vector<BuildFunction>& functions) {
  if (!program.marked.empty()) {
    for (Region& region : find_regions(program))
      functions.push_back({region.name, unit_of(program.file), {std::move(region)}});
    return;
  }
  for (auto first = program.instructions.begin(); first != program.instructions.end();) {
    const std::string symbol = first->function;
    const auto last = std::find_if(first, program.instructions.end(),
                                   [&](const Instruction& each) { return each.function != symbol; });
    Program code{program.target,
                 program.file,
                 {std::make_move_iterator(first), std::make_move_iterator(last)},
                 {},
                 {},
                 program.has_debug_lines};
    first = last;
    // What lies between the functions of an object is padding.
    if (symbol.empty() && std::ranges::any_of(program.symbols, &Symbol::function)) continue;
    // Nor does a function go on past its last branch.
    const auto ends =
        std::ranges::find_if_not(code.instructions.rbegin(), code.instructions.rend(), falls_through);
    if (ends != code.instructions.rend() &&
        std::all_of(code.instructions.rbegin(), ends,
                    [](const Instruction& each) { return each.control == ControlFlow::none; }))
      code.instructions.erase(ends.base(), code.instructions.end());
    for (std::size_t n = 0; n < code.instructions.size(); ++n) code.instructions[n].index = n;
    add_regions(code, functions.emplace_back(
                          BuildFunction{symbol.substr(0, symbol.find('.', 1)), unit_of(program.file)}));
  }
}

}  // namespace

std::vector<BuildFunction> read_build(const Request& request, const Target& target) {
  std::vector<BuildFunction> functions;
  for (const std::filesystem::path& file :
       std::filesystem::is_directory(request.input) ? files_in(request.input) : std::vector{request.input}) {
    Request one = request;
    one.input = file;
    for (Program& program : programs_of(one, target)) add_program(std::move(program), functions);
  }
  if (request.selection.function.empty()) return functions;
  std::erase_if(functions, [&](const BuildFunction& function) {
    return !match_function(request.selection.function, std::array{function.name}, {});
  });
  return functions;
}

}  // namespace portent
