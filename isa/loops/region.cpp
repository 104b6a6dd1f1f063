// Chooses the bodies that loop mode repeats, and the path through each.

#include "isa/loops/region.h"

#include <fmt/format.h>
#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringRef.h>

#include <algorithm>
#include <set>
#include <tuple>
#include <utility>

#include "isa/arch/names.h"
#include "isa/loops/address_tracker.h"
#include "isa/loops/elements.h"
#include "isa/loops/loop_finder.h"
#include "isa/loops/remainders.h"
#include "isa/program/function_names.h"
#include "isa/registers.h"

namespace portent {
namespace {

/// How far before a loop to look for the values that it starts with.
constexpr std::size_t approach_length = 256;

using Code = std::span<const Instruction>;

std::vector<std::string> names_of(const std::vector<Symbol>& symbols, bool functions_only) {
  std::vector<std::string> names;
  for (const Symbol& symbol : symbols) {
    if (symbol.function || !functions_only) names.push_back(symbol.name);
  }
  return names;
}

Code function_code(const Program& program, const std::string& name) {
  const auto& symbols = program.symbols;
  auto symbol = std::ranges::find(symbols, name, &Symbol::name);  // any label will do
  if (symbol == symbols.end()) {
    const std::vector<std::string> functions = names_of(symbols, true);
    symbol = std::ranges::find(
        symbols, resolve_function(allowing_underscore(name, functions), functions, {program.file}),
        &Symbol::name);
  }
  const auto next = std::find_if(symbol, symbols.end(), [&](const Symbol& other) {
    return other.function && other.address > symbol->address;
  });
  const std::uint64_t end = symbol->size != 0       ? symbol->address + symbol->size
                            : next != symbols.end() ? next->address
                                                    : unknown_address;
  const auto position = [&](std::uint64_t address) {
    return std::ranges::lower_bound(program.instructions, address, {}, &Instruction::address);
  };
  return {position(symbol->address), position(std::max(end, symbol->address))};
}

std::set<std::uint64_t> label_addresses(const Program& program, const std::vector<std::string>& labels) {
  std::set<std::uint64_t> addresses;
  for (const std::string& label : labels) {
    llvm::StringRef name = label;
    const bool numeric =
        !name.empty() && name.drop_back().find_first_not_of("0123456789") == llvm::StringRef::npos;
    if (numeric && name.size() > 1 && (name.ends_with("f") || name.ends_with("b"))) name = name.drop_back();
    bool found = false;
    for (const Symbol& symbol : program.symbols) {
      if (symbol.name != name) continue;
      addresses.insert(symbol.address);
      found = true;
    }
    std::uint64_t address = 0;
    if (!found && (name.getAsInteger(0, address) || program.at(address) == nullptr)) {
      throw Error({program.file}, fmt::format("--taken names no label or instruction: '{}'{}", label,
                                              did_you_mean(label, names_of(program.symbols, false))));
    }
    if (!found) addresses.insert(address);
  }
  return addresses;
}

const Instruction* first_call(const Region& region) {
  const auto call = std::ranges::find_if(region.body, is_call);
  return call == region.body.end() ? nullptr : &*call;
}

[[noreturn]] void refuse_call(const Instruction& call) {
  throw Error(call.location,
              fmt::format("loop mode cannot follow the call '{}'; run it in executed mode, from a "
                          "workload (portent init drafts one)",
                          call.text));
}

class RegionFinder {
 public:
  RegionFinder(const Program& program, const RegionSelection& selection)
      : program_(program),
        selection_(selection),
        code_(selection.function.empty() ? Code(program.instructions)
                                         : function_code(program, selection.function)),
        taken_(label_addresses(program, selection.taken)),
        tracker_(program.target) {}

  std::vector<Region> find() {
    if (code_.empty()) throw Error({program_.file}, "holds no instructions");
    std::vector<Region> regions;
    if (!selection_.whole && !selection_.loop) regions = marked_regions();
    if (!selection_.whole && regions.empty()) regions = loops();
    if (regions.empty()) regions.push_back(whole());
    for (Region& region : regions) {
      require_decoded(region.body, program_.target);
      if (const Instruction* call = first_call(region)) refuse_call(*call);
    }
    llvm::append_range(regions[0].warnings, program_.warnings);
    return regions;
  }

 private:
  bool named_as_taken(const Instruction& branch) const { return taken_.contains(branch.branch_target); }

  /// Straight through, but for forward branches that are named, and forward jumps if they are followed.
  std::vector<PathStep> straight_path(Code code, bool follows_jumps) const {
    std::vector<PathStep> path;
    for (std::size_t at = 0; at < code.size();) {
      const Instruction& instruction = code[at];
      const std::size_t target = target_position(code, instruction);
      const bool skips = target != LoopFinder::nowhere && target > at &&
                         (named_as_taken(instruction) || (follows_jumps && !falls_through(instruction)));
      const bool closes = at + 1 == code.size() && instruction.control != ControlFlow::none;
      path.push_back({at, skips || closes || !falls_through(instruction)});
      at = skips ? target : at + 1;
    }
    return path;
  }

  void require_room(std::size_t instructions) const {
    if (instructions <= 2 * max_program_instructions) return;
    throw Error(
        {program_.file},
        fmt::format("its regions hold more than the limit of {} instructions; choose one with --region",
                    2 * max_program_instructions));
  }

  Region region_of(Region::Kind kind, Code code, const std::vector<PathStep>& path) {
    require_room(copied_ += path.size());
    Region region;
    region.kind = kind;
    region.target = program_.target;
    region.body.reserve(path.size());
    for (const PathStep& step : path) {
      const Instruction& instruction = code[step.position];
      const bool gap = !region.body.empty() && !region.taken.back() &&
                       region.body.back().address + region.body.back().size != instruction.address;
      if (gap && region.warnings.empty()) {
        region.warnings.push_back(
            fmt::format("{}: data before '{}' is not timed; write instructions with .inst",
                        to_string(instruction.location), instruction.text));
      }
      region.body.push_back(instruction);
      region.body.back().index = static_cast<std::uint32_t>(region.taken.size());
      region.taken.push_back(step.taken);
    }
    region.function = region.body[0].function;
    region.location = region.body[0].location;
    return region;
  }

  Region whole() {
    Region region = region_of(Region::Kind::whole, code_, straight_path(code_, false));
    const bool one_function = !region.function.empty() && region.function == region.body.back().function;
    region.name = one_function ? source_name(region.function)
                               : std::filesystem::path(program_.file).filename().string();
    region.elements_per_iteration = find_elements_per_iteration(region);
    for (const Instruction& jump : region.body) {
      if (jump.function.empty() || jump.control != ControlFlow::jump || jump.branch_target != unknown_address)
        continue;
      region.warnings.push_back(fmt::format(
          "{}: '{}' leaves the function, and what it runs is not timed; only executed mode can follow it",
          to_string(jump.location), jump.text));
    }
    return region;
  }

  /// As in llvm-mca, an empty region is passed over if there is another.
  std::vector<Region> marked_regions() {
    std::vector<std::pair<const MarkedRange*, unsigned>> chosen;
    std::vector<std::string> names;
    std::vector<const MarkedRange*> empty;
    std::size_t size = 0;
    for (const MarkedRange& range : program_.marked) {
      if (!range.fault.empty()) throw Error(range.location, range.fault);
      const bool in_function = range.begin >= code_.front().index && range.begin <= code_.back().index;
      if (!in_function && !selection_.function.empty()) continue;
      if (range.end <= range.begin) {
        if (selection_.region.empty() || selection_.region == range.name) empty.push_back(&range);
        continue;
      }
      names.push_back(range.name.empty() ? fmt::format("region {}", names.size() + 1) : range.name);
      if (!selection_.region.empty() && selection_.region != names.back()) continue;
      chosen.emplace_back(&range, names.size());
      require_room(size += range.end - range.begin);
    }
    if (chosen.empty() && !empty.empty())
      throw Error(empty[0]->location, "the region that starts here holds no instructions; move its markers");
    if (chosen.empty() && !selection_.region.empty()) {
      throw Error({program_.file}, fmt::format("no marked region is named '{}'{}", selection_.region,
                                               did_you_mean(selection_.region, names)));
    }
    std::vector<Region> regions;
    for (const auto& [range, id] : chosen) {
      const Code code = Code(program_.instructions).subspan(range->begin, range->end - range->begin);
      Region& region = regions.emplace_back(region_of(Region::Kind::marked, code, straight_path(code, true)));
      region.id = id;
      region.name = names[id - 1];
      region.location = range->location;
      region.elements_per_iteration = find_elements_per_iteration(region);
      if (!range->warning.empty())
        region.warnings.push_back(to_string(range->location) + ": " + range->warning);
    }
    for (const MarkedRange* range : empty)
      regions[0].warnings.push_back(to_string(range->location) +
                                    ": a region with no instructions is left out");
    return regions;
  }

  std::vector<RegisterValue> values_after(const std::vector<std::size_t>& approach) {
    const RegisterId returned = info_of(program_.target).registers.result;
    tracker_.reset();
    for (const std::size_t at : approach) {
      tracker_.step(code_[at]);
      if (is_call(code_[at])) tracker_.forget(returned, code_[at].address);
    }
    std::vector<RegisterValue> values;
    for (RegisterId id = 0; id < first_predicate_register + 16; ++id) {
      if (id < first_vector_register || id >= first_predicate_register)
        values.push_back({id, tracker_.value(id)});
    }
    return values;
  }

  Region loop_at(const LoopFinder& finder, std::size_t header, unsigned id) {
    const std::vector<PathStep> path =
        finder.iteration(header, [&](const Instruction& branch) { return named_as_taken(branch); });
    Region loop = region_of(Region::Kind::loop, code_, path);
    loop.id = id;
    loop.name = fmt::format("{}{}loop {}", source_name(loop.function), loop.function.empty() ? "" : " ", id);
    if (program_.has_debug_lines) loop.location = statement_location(loop);
    loop.entry_values = values_after(finder.approach(path[0].position, approach_length));
    loop.elements_per_iteration = find_elements_per_iteration(loop);
    return loop;
  }

  /// A compiler gives the branch that leaves a loop the line of its `for` or `while`.
  SourceLocation statement_location(const Region& loop) const {
    const Instruction* best = &loop.body[0];
    const auto rank = [](const Instruction& instruction) {
      const bool tests = instruction.control != ControlFlow::none && falls_through(instruction) &&
                         instruction.branch_target != unknown_address;
      return std::tuple(instruction.location.line == 0, !tests, instruction.location.line);
    };
    for (const Instruction& instruction : loop.body) {
      if (rank(instruction) < rank(*best)) best = &instruction;
    }
    return best->location;
  }

  /// Every outer loop sets up its inner one and stores a result. Work is more than that: loads on a path that
  /// avoids the inner loops, or else a divide, a root, or loads from source lines of its own.
  bool has_own_work(const LoopFinder::OuterIteration& iteration,
                    const std::set<unsigned>& inner_lines) const {
    const RegisterId stack = stack_pointer(program_.target.architecture);
    std::size_t loads = 0;
    for (const std::size_t at : iteration.own) {
      const Instruction& instruction = code_[at];
      const bool peeled = program_.has_debug_lines &&
                          (instruction.location.line == 0 || inner_lines.contains(instruction.location.line));
      if (peeled && iteration.passes_inner) continue;
      if (is_any(instruction.view.opcode, "*DIV* *SQRT* D?BR SQ?BR ?FD?B ?FSQ?B DSG* DL*")) return true;
      loads +=
          instruction.loads && std::ranges::count(instruction.reads, stack, &RegisterUse::id) == 0 ? 1 : 0;
    }
    return loads >= (iteration.passes_inner ? 3 : 1);
  }

  void add_outer_loops(const LoopFinder& finder, std::vector<Region>& loops) {
    std::set<unsigned> inner_lines;
    for (const Region& loop : loops) {
      for (const Instruction& instruction : loop.body) inner_lines.insert(instruction.location.line);
    }
    for (const LoopFinder::OuterIteration& iteration :
         finder.outer_iterations([&](const Instruction& branch) { return named_as_taken(branch); })) {
      const auto can_time = [&](const PathStep& step) {
        return !is_call(code_[step.position]) && !code_[step.position].view.opcode.empty();
      };
      if (!std::ranges::all_of(iteration.path, can_time) || !has_own_work(iteration, inner_lines)) continue;
      if (copied_ + iteration.path.size() > max_program_instructions) return;
      Region& loop = loops.emplace_back(region_of(Region::Kind::loop, code_, iteration.path));
      loop.id = static_cast<unsigned>(loops.size());
      loop.outer = true;
      loop.name = fmt::format("{}{}outer loop", source_name(loop.function), loop.function.empty() ? "" : " ");
      if (program_.has_debug_lines) loop.location = statement_location(loop);
      loop.entry_values = values_after(finder.approach(iteration.path[0].position, approach_length));
      loop.warnings.emplace_back(iteration.passes_inner
                                     ? "this is an outer loop, timed with one iteration of its inner loop"
                                     : "this is an outer loop, timed on a path that skips its inner loops");
    }
  }

  std::vector<Region> loops() {
    const LoopFinder finder(code_);
    const std::vector<std::size_t>& headers = finder.headers();
    std::vector<Region> found;
    found.reserve(headers.size());
    for (const std::size_t header : headers)
      found.push_back(loop_at(finder, header, static_cast<unsigned>(found.size() + 1)));
    std::vector<std::size_t> previous(found.size());
    std::ranges::transform(headers, previous.begin(), [&](std::size_t header) {
      return std::ranges::lower_bound(headers, finder.previous_loop(header, approach_length)) -
             headers.begin();
    });
    mark_remainders(found, previous, program_.has_debug_lines);
    const std::size_t innermost = found.size();
    if (selection_.outer_loops) add_outer_loops(finder, found);
    if (!selection_.loop) return without_calls(without_foreign_code(std::move(found)));
    if (*selection_.loop == 0 || *selection_.loop > found.size()) {
      throw Error({program_.file},
                  fmt::format("there is no loop {}: {} innermost loops were found, numbered from 1{}",
                              *selection_.loop, innermost,
                              selection_.function.empty() ? "" : " within the function"));
    }
    return {std::move(found[*selection_.loop - 1])};
  }

  /// A library has versions of a function for several cores. Where no other loop is left they all stay, to be
  /// refused.
  std::vector<Region> without_foreign_code(std::vector<Region> loops) const {
    const std::map<std::string, std::string> beyond =
        selection_.function.empty() ? functions_beyond(code_, program_.target) : decltype(beyond)();
    const auto unknown_in = [](const Region& loop) {
      return std::ranges::find_if(loop.body,
                                  [](const Instruction& each) { return each.view.opcode.empty(); });
    };
    const auto is_foreign = [&](const Region& loop) {
      return beyond.contains(loop.function) || unknown_in(loop) != loop.body.end();
    };
    const auto is_timed = [&](const Region& loop) {
      return !is_foreign(loop) && first_call(loop) == nullptr;
    };
    const auto first = std::ranges::find_if(loops, is_timed);
    if (first == loops.end()) return loops;
    llvm::append_range(first->warnings, llvm::make_second_range(beyond));
    for (const Region& loop : loops) {
      if (beyond.contains(loop.function) || !is_foreign(loop)) continue;
      first->warnings.push_back(fmt::format("{}: {} is left out: {}", to_string(unknown_in(loop)->location),
                                            loop.name,
                                            explain_undecoded(*unknown_in(loop), program_.target)));
    }
    std::erase_if(loops, is_foreign);
    return loops;
  }

  /// Where every loop makes a call they all stay, to be refused.
  static std::vector<Region> without_calls(std::vector<Region> loops) {
    if (std::ranges::all_of(loops, first_call)) return loops;
    std::vector<std::string> warnings;
    std::erase_if(loops, [&](const Region& loop) {
      const Instruction* call = first_call(loop);
      if (call != nullptr) {
        warnings.push_back(
            fmt::format("{}: a loop{}{} is left out for its call '{}', which only executed mode can follow",
                        to_string(loop.location), loop.function.empty() ? "" : " of ",
                        source_name(loop.function), call->text));
      }
      return call != nullptr;
    });
    loops[0].warnings.insert(loops[0].warnings.end(), warnings.begin(), warnings.end());
    return loops;
  }

  const Program& program_;
  const RegionSelection& selection_;
  Code code_;
  std::set<std::uint64_t> taken_;
  AddressTracker tracker_;
  std::size_t copied_ = 0;
};

}  // namespace

std::vector<Region> find_regions(const Program& program, const RegionSelection& selection) {
  if (static_cast<int>(selection.whole) + static_cast<int>(selection.loop.has_value()) +
          static_cast<int>(!selection.region.empty()) >
      1) {
    throw Error("give only one of --whole, --loop and --region");
  }
  return RegionFinder(program, selection).find();
}

}  // namespace portent
