#include "sim/execute/verify.h"

#include <fmt/format.h>
#include <spdlog/spdlog.h>

#include <algorithm>
#include <set>

#include "sim/execute/agreement.h"
#include "sim/execute/emulation.h"

namespace portent {
namespace {

/// Further sizes are there to try short trip counts; those that need more memory than this are left out.
constexpr std::uint64_t max_further_bytes = std::uint64_t{128} << 20;

struct Case {
  std::optional<std::int64_t> size;
  CallInputs inputs;

  std::size_t outcome_bytes() const { return sizeof(PortentResult) + inputs.memory.size(); }
};

struct Outcomes {
  Ending ending;
  std::uint64_t returns = 0;
  std::uint64_t longest_call = 0;
};

bool names(const Expression& expression, const std::string& param) {
  return std::ranges::count(expression.references(), param, &Expression::Reference::name) != 0;
}

}  // namespace

struct Verifier::State {
  Executable reference;
  const Workload& workload = *reference.workload;
  std::optional<std::string> param = workload.size_param();
  std::vector<Case> cases;  ///< the workload's own size first; none with a driver
  std::set<std::int64_t> considered;
  std::uint64_t further_bytes = 0;
  Outcomes expected;

  bool driven() const { return !workload.driver.empty(); }

  Agreement agreement(bool relaxed) const { return {workload, reference.target.architecture, relaxed}; }

  std::string with_size(std::size_t index, const std::string& text) const {
    if (index >= cases.size() || !cases[index].size) return text;
    return fmt::format("with {}={}, {}", *param, *cases[index].size, text);
  }

  /// A call that runs a hundred times longer than the reference's longest is taken never to return.
  std::uint64_t instruction_limit(const Executable& executable) const {
    const std::uint64_t limit = executable.workload->limits.instructions;
    if (driven() || expected.longest_call == 0) return limit;
    return std::min(limit, 10'000'000 + 100 * expected.longest_call);
  }

  Outcomes run(const Executable& executable) const {
    HarnessPlan plan(executable);
    if (driven()) plan.add_driver();
    for (const Case& each : cases) plan.add_recorded_call(each.inputs);
    Emulation emulation(executable, plan, Emulation::Detail::calls, instruction_limit(executable));
    Ending ending = emulation.finish();
    return {std::move(ending), emulation.returns(), emulation.longest_call()};
  }

  /// The first case in which `check(case, offset of its outcome)` finds fault or the run failed, and why.
  template <typename Check>
  std::optional<std::pair<std::size_t, std::string>> first_fault(const Outcomes& outcomes,
                                                                 Check check) const {
    std::size_t offset = 0;
    for (std::size_t i = 0; i < cases.size(); ++i) {
      if (offset + cases[i].outcome_bytes() > outcomes.ending.results.size()) break;
      if (const std::optional<std::string> fault = check(cases[i], offset)) return {{i, *fault}};
      offset += cases[i].outcome_bytes();
    }
    if (outcomes.ending.failure.empty()) return std::nullopt;
    return {{std::min<std::size_t>(outcomes.returns, std::max<std::size_t>(cases.size(), 1) - 1),
             outcomes.ending.failure}};
  }

  /// Runs every case again, in order, as a variant will: the function may keep state between calls.
  void run_reference() {
    while (true) {
      expected = run(reference);
      const std::string_view results = expected.ending.results;
      const auto fault = first_fault(expected, [&](const Case& each, std::size_t offset) {
        return agreement(false).overrun(each.inputs, results.substr(offset, each.outcome_bytes()));
      });
      if (!fault) return;
      const auto& [index, reason] = *fault;
      if (index == 0) throw Error({workload.path}, with_size(0, reason));
      spdlog::debug("the reference cannot be run {}", with_size(index, reason));
      cases.erase(cases.begin() + index);
    }
  }

  bool fits(std::int64_t size) const {
    const bool buffers_grow =
        workload.buffers.empty() || std::ranges::any_of(workload.buffers, [&](const Buffer& buffer) {
          return names(buffer.count, *param);
        });
    return size >= 0 && (buffers_grow || size < workload.params.at(*param)) &&
           further_bytes < max_further_bytes;
  }

  void add_case(std::int64_t size) {
    Params params = workload.params;
    params[*param] = size;
    try {
      cases.push_back({size, make_inputs(workload, reference.target.architecture, params)});
      further_bytes += cases.back().inputs.memory.size();
    } catch (const Error& error) {
      spdlog::debug("the workload has no inputs with {}={}: {}", *param, size, error.what());
    }
  }

  /// Whether any case is new.
  bool add_sizes(std::span<const std::int64_t> sizes) {
    if (driven() || !param) return false;
    const std::size_t before = cases.size();
    for (const std::int64_t size : workload.verify_sizes ? *workload.verify_sizes : sizes) {
      if (considered.insert(size).second && fits(size)) add_case(size);
    }
    return cases.size() > before;
  }

  std::string failure_of(const Executable& variant) const {
    if (variant.workload->driver.empty() == driven()) return "only one of the two versions has a driver";
    const Agreement judge =
        agreement(reference.inexact || variant.inexact || relaxes_floating_point(workload) ||
                  relaxes_floating_point(*variant.workload));
    const Outcomes actual = run(variant);
    const auto fault = first_fault(actual, [&](const Case& each, std::size_t offset) {
      const auto outcome = [&](std::string_view results) {
        return results.substr(offset, each.outcome_bytes());
      };
      return judge.difference(each.inputs, outcome(expected.ending.results), outcome(actual.ending.results));
    });
    if (fault) return with_size(fault->first, fault->second);
    return driven() ? judge.difference_in_text(expected.ending.output, actual.ending.output).value_or("")
                    : "";
  }
};

std::vector<std::int64_t> sizes_around(std::int64_t elements) {
  const std::set<std::int64_t> sizes = {
      0, 1, elements - 1, elements, elements + 1, 2 * elements - 1, 2 * elements, 2 * elements + 1};
  return {sizes.lower_bound(0), sizes.end()};
}

Verifier::Verifier(Executable reference, std::span<const std::int64_t> sizes)
    : state_(new State{std::move(reference)}) {
  const Workload& workload = state_->workload;
  if (!state_->driven()) {
    Case& own = state_->cases.emplace_back();
    own.inputs = make_inputs(workload, state_->reference.target.architecture, workload.params);
    if (state_->param) own.size = *state_->considered.insert(workload.params.at(*state_->param)).first;
  }
  state_->add_sizes(sizes);
  state_->run_reference();
}

Verifier::Verifier(Verifier&&) noexcept = default;
Verifier& Verifier::operator=(Verifier&&) noexcept = default;
Verifier::~Verifier() = default;

Verdict Verifier::verify(const Executable& variant, std::span<const std::int64_t> more_sizes) {
  if (state_->add_sizes(more_sizes)) state_->run_reference();
  Verdict verdict{.failure = state_->failure_of(variant)};
  verdict.passed = verdict.failure.empty();
  for (const Case& each : state_->cases) {
    if (each.size) verdict.sizes.push_back(*each.size);
  }
  return verdict;
}

}  // namespace portent
