#include "sim/search/compare.h"

#include <fmt/format.h>

#include <algorithm>
#include <iterator>
#include <map>
#include <memory>
#include <numeric>
#include <set>
#include <utility>

#include "sim/codegen/decisions/decision_table.h"
#include "sim/search/diff/like_with_like.h"
#include "sim/search/uncertainty.h"
#include "sim/search/variants.h"

namespace portent {
namespace {

/// So many get a range for their margin, and the baseline too.
constexpr std::size_t leader_count = 8;

void check_variant_count(std::size_t count) {
  if (count <= max_variants) return;
  throw Error(
      fmt::format("that is more than {} variants; vary fewer values, or use 'portent tune'", max_variants));
}

const DecisionInfo& decision_of(const std::string& key) {
  return find_decision(DecisionKey::parse(key).name);
}

bool is_about_pipelining(const std::string& key) {
  return decision_of(key).name == "pipeline" || decision_of(key).refines == "pipeline";
}

bool is_pipelined(const Decisions& decisions) {
  return std::ranges::any_of(decisions.asked, [&](const auto& setting) {
    const DecisionKey key = DecisionKey::parse(setting.first);
    return !decisions.in_source(key.place.source, true).at_line(key.place.line).is_default("pipeline");
  });
}

Decisions unpipelined(Decisions fixed) {
  std::erase_if(fixed.asked, [](const auto& setting) { return is_about_pipelining(setting.first); });
  fixed.set("pipeline", "off");
  return fixed;
}

/// The settings that tell a variant from its fellows.
std::vector<std::string> varied_settings(const Decisions& decisions, const Decisions& fixed) {
  std::vector<std::string> settings = settings_of(decisions);
  const std::vector<std::string> common = settings_of(fixed);
  std::erase_if(settings,
                [&](const std::string& setting) { return std::ranges::count(common, setting) > 0; });
  return settings;
}

bool is_baseline(const Decisions& decisions, const Decisions& fixed) {
  return !is_pipelined(decisions) && std::ranges::all_of(decisions.asked, [&](const auto& setting) {
    return fixed.asked.contains(setting.first) || decision_of(setting.first).values.front() == setting.second;
  });
}

/// What has to be said to tell the results of one comparison apart.
struct Naming {
  bool inputs = false;
  bool cores = false;
  const Decisions& fixed;

  std::string name(const Variant& variant, const Result& result, bool several_regions) const {
    std::vector<std::string> parts;
    if (inputs) parts.push_back(variant.input->request().input.string());
    if (!variant.input->request().label.empty()) parts.push_back(variant.input->request().label);
    if (several_regions) parts.push_back(result.name);
    std::ranges::copy(varied_settings(variant.decisions, fixed), std::back_inserter(parts));
    if (parts.empty()) parts.push_back(result.name);
    if (cores) parts.push_back("on " + result.core);
    return fmt::format("{}", fmt::join(parts, " "));
  }
};

std::vector<std::unique_ptr<Input>> open_inputs(std::span<const Request> requests,
                                                std::span<const CoreDescription> cores,
                                                const Decisions& asked) {
  std::vector<std::unique_ptr<Input>> inputs;
  for (const CoreDescription& core : cores) {
    Input* first = nullptr;
    for (const Request& request : requests) {
      Input& input = *inputs.emplace_back(open_input(request, core));
      input.check_decisions(asked);
      input.prepare_ranking(first);
      if (first == nullptr) first = &input;
    }
  }
  return inputs;
}

}  // namespace

std::vector<Decisions> combinations(const Decisions& fixed, std::span<const Variation> variations) {
  std::vector<Decisions> all{fixed};
  std::set<std::string> names;
  for (const Variation& variation : variations) {
    if (fixed.asked.contains(variation.name) || !names.insert(variation.name).second) {
      throw Error(fmt::format("'{}' is given twice; name it in one --with or one --vary", variation.name));
    }
    check_variant_count(all.size() * variation.values.size());
    std::vector<Decisions> wider;
    for (const Decisions& decisions : all) {
      for (const std::string& value : variation.values)
        wider.emplace_back(decisions).set(variation.name, value);
    }
    all = std::move(wider);
  }
  return all;
}

double cost_of(const Result& result) {
  return result.cycles_per_element().value_or(result.cycles_per_repeat()) * result.size_factor;
}

RankedResults rank(std::vector<Result> results, std::optional<std::size_t> baseline) {
  RankedResults ranking;
  // Whole calls can be set side by side without an element count; iterations cannot.
  std::set<bool> has_elements;
  std::set<Mode> modes;
  for (const Result& result : results) {
    if (has_failed(result)) continue;
    has_elements.insert(result.elements.has_value());
    modes.insert(result.mode);
  }
  const bool unknown_in_loop = has_elements.contains(false) && modes.contains(Mode::loop);
  ranking.ranked = has_elements.size() <= 1 && !unknown_in_loop;
  if (!ranking.ranked) {
    ranking.warnings.emplace_back(
        "not ranked: the elements that an iteration or call handles are unknown; give --elements N, or "
        "'work'");
  } else if (modes.size() > 1) {
    ranking.warnings.emplace_back(
        "loop mode leaves out costs that a whole call includes; the two are mixed here");
  }

  std::vector<std::size_t> order(results.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, {}, [&](std::size_t index) {
    const Result& result = results[index];
    return std::pair(has_failed(result), ranking.ranked && !has_failed(result) ? cost_of(result) : 0);
  });
  for (const std::size_t index : order) {
    if (index == baseline && !has_failed(results[index])) ranking.baseline = ranking.results.size();
    ranking.results.push_back(std::move(results[index]));
  }
  if (ranking.results.empty()) return ranking;
  const std::vector<SizeResult> reference = ranking.results[ranking.baseline.value_or(0)].sizes;
  for (Result& result : ranking.results) {
    for (SizeResult& size : result.sizes) {
      const auto same = std::ranges::find(reference, size.params, &SizeResult::params);
      if (same != reference.end()) size.speedup = same->cycles / size.cycles;
    }
  }
  return ranking;
}

RankedResults compare(std::span<const Request> requests, std::span<const CoreDescription> cores,
                      const Decisions& fixed, std::span<const Variation> variations, unsigned jobs) {
  std::vector<Decisions> choices = combinations(fixed, variations);
  if (std::ranges::all_of(choices, is_pipelined)) {
    choices.insert(choices.begin(), unpipelined(fixed));
  }
  check_variant_count(choices.size() * requests.size() * cores.size());
  const auto inputs = open_inputs(requests, cores, choices.back());
  const std::vector<Perturbations> perturbations(cores.begin(), cores.end());
  const auto perturbed = [&](const Input& input) {
    return perturbations[&input.core() - cores.data()].cores();
  };
  const std::size_t count = inputs.size() * choices.size();
  std::vector<Variant> variants;
  for (const auto& input : inputs) {
    for (const Decisions& decisions : choices) {
      variants.push_back({input.get(), decisions});
      if (count <= leader_count) variants.back().effort.perturbed = perturbed(*input);
    }
  }

  std::vector<std::vector<Result>> measured = measure_variants(variants, {.jobs = jobs, .label = "variants"});
  const bool several_inputs = std::ranges::count(requests, requests[0].label, &Request::label) > 1;
  const Naming naming{several_inputs, cores.size() > 1, fixed};
  std::vector<Result> results;
  std::map<std::string, std::pair<std::size_t, std::size_t>> origins;  // its variant, and its place in that
  std::optional<std::size_t> baseline;
  for (std::size_t index = 0; index < variants.size(); ++index) {
    if (!baseline && choices.size() > 1 && is_baseline(variants[index].decisions, fixed))
      baseline = results.size();
    for (Result& result : measured[index]) {
      result.name = naming.name(variants[index], result, measured[index].size() > 1);
      origins[result.name] = {index, &result - measured[index].data()};
      results.push_back(result);
    }
  }
  if (std::optional<RankedResults> by_loop = rank_like_with_like(measured)) return std::move(*by_loop);
  RankedResults ranking = rank(std::move(results), baseline);
  if (count > leader_count && ranking.ranked) {
    std::vector<Result*> leaders;
    std::vector<Variant> again;
    for (Result& result : ranking.results) {
      const bool is_baseline = ranking.baseline && &result == &ranking.results[*ranking.baseline];
      if (has_failed(result) || (leaders.size() >= leader_count && !is_baseline)) continue;
      leaders.push_back(&result);
      Variant& variant = again.emplace_back(variants[origins.at(result.name).first]);
      variant.effort = {.verify = false, .test_causes = false, .perturbed = perturbed(*variant.input)};
    }
    measured = measure_variants(again, {.jobs = jobs, .label = "margins"});
    for (std::size_t index = 0; index < leaders.size(); ++index) {
      const std::size_t place = origins.at(leaders[index]->name).second;
      if (place < measured[index].size()) leaders[index]->perturbed = measured[index][place].perturbed;
    }
  }
  judge_margins(ranking, perturbations);
  return ranking;
}

}  // namespace portent
