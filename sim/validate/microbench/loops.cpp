#include "sim/validate/microbench/loops.h"

#include <fmt/format.h>
#include <llvm/ADT/StringRef.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <map>
#include <optional>
#include <tuple>
#include <utility>

#include "isa/registers.h"
#include "sim/validate/microbench/bodies.h"
#include "sim/validate/microbench/placement.h"
#include "sim/validate/port_groups.h"

namespace portent {
namespace {

constexpr std::size_t opcodes_tried_from_each_end = 12;
constexpr std::size_t probes_per_rule = 2;
constexpr long most_copies_in_a_round = 4;

/// A loop cannot repeat an instruction that leaves it, or that does its work outside registers and memory.
bool can_repeat(const Instruction& sample) {
  const bool relative =
      std::ranges::count(sample.view.operands, OperandView::Kind::symbol, &OperandView::kind) > 0;
  const bool has_effect = !sample.writes.empty() || sample.stores || sample.text == "nop";
  const bool thread_pointer = std::ranges::any_of(
      sample.writes, [](const RegisterUse& write) { return write.id >= first_access_register; });
  return sample.control == ControlFlow::none && !thread_pointer && !relative && has_effect;
}

bool writes_back(const Instruction* sample) {
  return std::ranges::count(sample->writes, Role::writeback, &RegisterUse::role) > 0;
}

/// On z, VFMA takes as an immediate the element size that VFMADB fixes, and traps on most values of it.
/// `samples` are in order of name.
bool is_generic_form(std::span<const Instruction> samples, std::size_t index) {
  const InstructionView& view = samples[index].view;
  if (samples[index].loads || samples[index].stores) return false;
  const auto immediates = [](const InstructionView& of) {
    return std::ranges::count(of.operands, OperandView::Kind::immediate, &OperandView::kind);
  };
  for (const Instruction& other : samples.subspan(index + 1)) {
    if (!other.view.opcode.starts_with(view.opcode)) break;
    if (immediates(other.view) < immediates(view)) return true;
  }
  return false;
}

class Generator {
 public:
  explicit Generator(const CoreDescription& core) : core_(core), bodies_(core) {
    const std::vector<Instruction> samples = sample_every_opcode(core.target);
    for (const Rule& rule : core.rules) {
      if (!rule.serializing) choose_forms(rule, samples);
    }
  }

  void add(const Rule& rule, BenchLoops& out) {
    const std::vector<Instruction>& forms = forms_[&rule];
    if (forms.empty()) {
      out.skipped.push_back(rule.name);
      return;
    }
    const auto offer = [&](const Instruction& form, const std::string& kind, const Body& body) {
      if (body.empty()) return;
      const Case entry{.id = fmt::format("{}/{}/{}", rule.name, form.view.opcode, kind),
                       .core = core_.name,
                       .group = rule.name,
                       .assembly = body};
      if (auto loop = place_loop(entry, rule, core_)) out.loops.push_back(std::move(*loop));
    };
    for (const Instruction& form : forms) {
      offer(form, "latency", bodies_.latency(form));
      offer(form, "accumulation", bodies_.accumulation(form));
      offer(form, "throughput", bodies_.independent({{form}}));
    }
    const Instruction& form = forms.back();
    for (const Instruction* probe : probes_for(form)) {
      offer(form, fmt::format("conflict/{}", probe->view.opcode),
            bodies_.independent(
                {{form, copies_to_match(form, *probe)}, {*probe, copies_to_match(*probe, form)}}));
    }
  }

 private:
  /// Two instructions show a shared port only if neither is the slower on its own ports alone.
  unsigned copies_to_match(const Instruction& form, const Instruction& other) const {
    const auto bound = [&](const Instruction& instruction) {
      return port_bound(core_, core_.timing(instruction).micro_ops);
    };
    return std::clamp(std::lround(bound(other) / bound(form)), 1L, most_copies_in_a_round);
  }

  /// The first and last opcodes that can run, among those of the first patterns: a rule's commonest members.
  void choose_forms(const Rule& rule, std::span<const Instruction> samples) {
    std::vector<Instruction>& forms = forms_[&rule];
    for (std::size_t pattern = 0; pattern < rule.opcodes.patterns().size() && forms.size() < 2; ++pattern) {
      std::vector<const Instruction*> members;
      for (std::size_t index = 0; index < samples.size(); ++index) {
        const Instruction& sample = samples[index];
        if (rule.opcodes.pattern_matches(pattern, sample.view.opcode) && can_repeat(sample) &&
            !is_generic_form(samples, index))
          members.push_back(&sample);
      }
      if (!std::ranges::all_of(members, writes_back)) std::erase_if(members, writes_back);
      add_form(rule, members, forms);
      std::ranges::reverse(members);
      if (forms.size() < 2) add_form(rule, members, forms);
    }
  }

  void add_form(const Rule& rule, std::span<const Instruction* const> members,
                std::vector<Instruction>& forms) {
    for (const Instruction* sample : members.first(std::min(members.size(), opcodes_tried_from_each_end))) {
      if (!forms.empty() && forms.front().view.opcode == sample->view.opcode) return;
      std::optional<Instruction> form = bodies_.form_for(*sample, rule);
      if (!form || !place_loop({.assembly = {form->text}}, rule, core_)) continue;
      note_probe(*form);
      forms.push_back(std::move(*form));
      return;
    }
  }

  /// The probe of a port group is its simplest instruction of one micro-op whose timing is not a guess.
  void note_probe(const Instruction& form) {
    const Timing timing = core_.timing(form);
    if (timing.micro_ops.size() != 1 || timing.micro_ops.front().hold != 1) return;
    const auto cost = [&](const Instruction& other) {
      return std::tuple(core_.timing(other).rule->source.kind == SourceKind::estimate || other.reads.empty(),
                        other.loads || other.stores, other.reads.size(), core_.timing(other).latency);
    };
    const auto [probe, is_new] = probes_.try_emplace(timing.micro_ops.front().group, form);
    if (!is_new && cost(form) < cost(probe->second)) probe->second = form;
  }

  /// Those of the narrowest other groups among the same kind of port, which best show where it runs.
  std::vector<const Instruction*> probes_for(const Instruction& form) const {
    const Timing timing = core_.timing(form);
    if (timing.micro_ops.empty()) return {};
    const unsigned own = timing.micro_ops.front().group;
    std::multimap<int, const Instruction*> by_width;
    for (const auto& [group, probe] : probes_) {
      if (group != own && are_related(core_, core_.port_groups[group], core_.port_groups[own])) {
        by_width.emplace(std::popcount(ports_of(core_.port_groups[group])), &probe);
      }
    }
    std::vector<const Instruction*> probes;
    for (const auto& entry : by_width) {
      if (probes.size() < probes_per_rule) probes.push_back(entry.second);
    }
    return probes;
  }

  const CoreDescription& core_;
  BodyBuilder bodies_;
  std::map<const Rule*, std::vector<Instruction>> forms_;
  std::map<unsigned, Instruction> probes_;  ///< by port group
};

}  // namespace

BenchLoops generate_loops(const CoreDescription& core, std::span<const std::string> wanted) {
  const auto holds = [](const Rule& rule, const std::string& part) {
    return llvm::StringRef(rule.name).contains_insensitive(part);
  };
  for (const std::string& part : wanted) {
    if (std::ranges::any_of(core.rules, [&](const Rule& rule) { return holds(rule, part); })) continue;
    throw Error(fmt::format("{} has no rule whose name holds '{}'; 'portent model show' lists them",
                            core.name, part));
  }
  Generator generator(core);
  BenchLoops loops;
  for (const Rule& rule : core.rules) {
    if (wanted.empty() ||
        std::ranges::any_of(wanted, [&](const std::string& part) { return holds(rule, part); }))
      generator.add(rule, loops);
  }
  return loops;
}

}  // namespace portent
