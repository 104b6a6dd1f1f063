#include "sim/search/variants.h"

#include <llvm/ADT/StringExtras.h>

#include "sim/analysis/store.h"
#include "sim/codegen/decisions/decision_table.h"

namespace portent {

std::vector<std::vector<Result>> measure_variants(std::span<const Variant> variants,
                                                  const WorkerOptions& workers) {
  std::vector<std::vector<Result>> results(variants.size());
  const auto job = [&](std::size_t index) {
    std::string lines;
    const auto& [input, decisions, effort] = variants[index];
    input->set_effort(effort);
    for (const Result& result : input->measure(decisions)) {
      lines += store_result(result) + "\n";
    }
    return lines;
  };
  const auto finished = [&](std::size_t index, const JobOutcome& outcome) {
    if (outcome.kind == JobOutcome::Kind::done) {
      for (const llvm::StringRef line : llvm::split(llvm::StringRef(outcome.text).rtrim('\n'), '\n')) {
        if (!line.empty()) results[index].push_back(restore_result(line));
      }
      return;
    }
    // With no decision to blame, an error is the input's.
    const Variant& variant = variants[index];
    if (outcome.kind == JobOutcome::Kind::error && variant.decisions.asked.empty()) throw Error(outcome.text);
    results[index].push_back({.name = variant.input->request().input.string(),
                              .with = variant.decisions.asked,
                              .verified = Verified::failed,
                              .failure = outcome.text,
                              .core = variant.input->core().name});
  };
  run_jobs(variants.size(), workers, job, finished);
  return results;
}

std::vector<std::string> settings_of(const Decisions& decisions) {
  std::vector<std::string> settings;
  settings.reserve(decisions.asked.size());
  for (const auto& [key, value] : decisions.asked) settings.push_back(key + "=" + value);
  std::ranges::sort(settings, {}, [](const std::string& setting) {
    const DecisionKey key = DecisionKey::parse(setting.substr(0, setting.rfind('=')));
    return std::pair(key.place, &find_decision(key.name) - decision_table().data());
  });
  return settings;
}

std::string repeat_name(const Result& result) { return result.mode == Mode::loop ? "iteration" : "call"; }

bool has_failed(const Result& result) { return result.verified == Verified::failed; }

}  // namespace portent
