#include "sim/execute/agreement.h"

#include <fmt/format.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/ADT/StringRef.h>

#include <algorithm>
#include <cmath>

#include "sim/execute/runtime/plan.h"

namespace portent {
namespace {

/// Room for the rounding of a reassociated sum of some thousands of terms, but not for a lost term.
double default_tolerance(ElementType type) {
  return type == ElementType::f64 ? 1e-10 : type == ElementType::f32 ? 1e-4 : 3e-2;
}

std::string_view memory_of(std::string_view outcome) { return outcome.substr(sizeof(PortentResult)); }

bool starts_number(std::string_view text) {
  return !text.empty() && llvm::isDigit(text[text.size() > 1 && text[0] == '-']);
}

/// Removes the number at the front of the text.
double take_number(std::string_view& text) {
  const std::string digits(text.substr(0, 400));
  char* end = nullptr;
  const double value = std::strtod(digits.c_str(), &end);
  text.remove_prefix(end - digits.c_str());
  return value;
}

}  // namespace

bool relaxes_floating_point(const Workload& workload) {
  constexpr std::string_view relaxing[] = {"-ffast-math",
                                           "-Ofast",
                                           "-funsafe-math-optimizations",
                                           "-fassociative-math",
                                           "-freciprocal-math",
                                           "-ffp-contract=fast",
                                           "-ffp-model=fast",
                                           "-ffp-model=aggressive"};
  bool relaxed = false;
  for (const std::string& flag : workload.flags) {
    if (std::ranges::any_of(relaxing, [&](auto name) { return flag.starts_with(name); })) relaxed = true;
    if (flag == "-fno-fast-math" || flag == "-ffp-model=strict" || flag == "-ffp-model=precise")
      relaxed = false;
  }
  return relaxed;
}

Agreement::Agreement(const Workload& workload, Architecture architecture, bool relaxed)
    : workload_(workload),
      architecture_(architecture),
      exact_(!relaxed && !workload.tolerance.relative && !workload.tolerance.absolute) {}

/// `scale` is the size of the values around, as cancellation leaves an error in proportion to those.
bool Agreement::near(ElementType type, double expected, double actual, double scale) const {
  if (std::isnan(expected) && std::isnan(actual)) return true;
  if (exact_ || !std::isfinite(expected) || !std::isfinite(actual)) return false;
  const Tolerance& given = workload_.tolerance;
  const double relative = given.relative.value_or(given.absolute ? 0 : default_tolerance(type));
  const double absolute = given.absolute.value_or(relative * scale);
  return std::abs(expected - actual) <= absolute + relative * std::max(std::abs(expected), std::abs(actual));
}

bool Agreement::agree(ElementType type, std::uint64_t expected, std::uint64_t actual, double scale) const {
  if (expected == actual) return true;
  if (is_float(type)) return near(type, float_value(type, expected), float_value(type, actual), scale);
  const std::uint64_t gap = widen(type, expected) - widen(type, actual);
  return static_cast<double>(std::min(gap, -gap)) <= workload_.tolerance.absolute.value_or(0);
}

std::uint64_t Agreement::element(const PlacedBuffer& buffer, std::string_view memory,
                                 std::uint64_t index) const {
  const std::size_t size = size_of(buffer.type);
  return load_bits(architecture_, &memory[buffer.offset + index * size], size);
}

double Agreement::mean_magnitude(const PlacedBuffer& buffer, std::string_view memory) const {
  if (exact_ || !is_float(buffer.type)) return 0;
  double mean = 0;
  for (std::uint64_t i = 0; i < buffer.count; ++i) {
    const double value = float_value(buffer.type, element(buffer, memory, i));
    if (std::isfinite(value)) mean += std::abs(value) / static_cast<double>(buffer.count);
  }
  return mean;
}

/// A lone sum has no neighbours to give it a scale, so the inputs give one.
double Agreement::input_scale(const CallInputs& inputs) const {
  double scale = 0;
  for (const PlacedBuffer& buffer : inputs.buffers)
    scale = std::max(scale, mean_magnitude(buffer, inputs.memory));
  return std::min(scale, 1.0);
}

std::optional<std::string> Agreement::overrun(const CallInputs& inputs, std::string_view outcome) const {
  const std::string_view memory = memory_of(outcome);
  const std::vector<PlacedBuffer>& buffers = inputs.buffers;
  for (std::size_t i = 0; i < buffers.size(); ++i) {
    const PlacedBuffer& buffer = buffers[i];
    // A guard between two buffers is half each one's.
    const std::uint64_t begin = i == 0 ? 0 : (buffers[i - 1].end() + buffer.offset) / 2;
    const std::uint64_t end =
        i + 1 == buffers.size() ? memory.size() : (buffer.end() + buffers[i + 1].offset) / 2;
    const std::string& name = workload_.buffers[i].name;
    const std::size_t size = size_of(buffer.type);
    for (std::uint64_t at = buffer.end(); at < end; ++at) {
      if (memory[at] == inputs.memory[at]) continue;
      return fmt::format("{}[{}] was written, past the buffer's {} elements", name,
                         (at - buffer.offset) / size, buffer.count);
    }
    for (std::uint64_t at = buffer.offset; at-- > begin;) {
      if (memory[at] == inputs.memory[at]) continue;
      return fmt::format("{}[-{}] was written, before the buffer", name,
                         (buffer.offset - at + size - 1) / size);
    }
  }
  return std::nullopt;
}

std::optional<std::string> Agreement::difference(const CallInputs& inputs, std::string_view expected,
                                                 std::string_view actual) const {
  if (auto overran = overrun(inputs, actual)) return overran;
  const auto differs = [](const std::string& what, ElementType type, std::uint64_t right,
                          std::uint64_t found) {
    return fmt::format("{} is {} but should be {}", what, format_element(type, found),
                       format_element(type, right));
  };
  const double least_scale = input_scale(inputs);
  for (std::size_t i = 0; i < inputs.buffers.size() && memory_of(expected) != memory_of(actual); ++i) {
    const PlacedBuffer& buffer = inputs.buffers[i];
    const double scale = std::max(least_scale, mean_magnitude(buffer, memory_of(expected)));
    for (std::uint64_t index = 0; index < buffer.count; ++index) {
      const std::uint64_t right = element(buffer, memory_of(expected), index);
      const std::uint64_t found = element(buffer, memory_of(actual), index);
      if (agree(buffer.type, right, found, scale)) continue;
      return differs(fmt::format("{}[{}]", workload_.buffers[i].name, index), buffer.type, right, found);
    }
  }
  if (!workload_.returns) return std::nullopt;
  const ElementType type = resolve(*workload_.returns, architecture_);
  const std::uint64_t right = returned_bits(architecture_, type, expected);
  const std::uint64_t found = returned_bits(architecture_, type, actual);
  if (agree(type, right, found, least_scale)) return std::nullopt;
  return differs("the return value", type, right, found);
}

/// Printed numbers have no type: those with a fraction or an exponent get the tolerance of f32.
bool Agreement::lines_agree(std::string_view expected, std::string_view actual) const {
  while (!expected.empty() && !actual.empty() && expected != actual) {
    if (starts_number(expected) && starts_number(actual)) {
      std::string_view right = expected;
      std::string_view found = actual;
      const bool close = near(ElementType::f32, take_number(expected), take_number(actual), 0);
      right.remove_suffix(expected.size());
      found.remove_suffix(actual.size());
      const bool real = fmt::format("{}{}", right, found).find_first_of(".eE") != std::string::npos;
      if (right != found && !(real && close)) return false;
    } else if (expected.front() == actual.front()) {
      expected.remove_prefix(1);
      actual.remove_prefix(1);
    } else {
      return false;
    }
  }
  return expected == actual;
}

std::optional<std::string> Agreement::difference_in_text(std::string_view expected,
                                                         std::string_view actual) const {
  llvm::StringRef rights = expected;
  llvm::StringRef founds = actual;
  for (std::size_t line = 1; !rights.empty() || !founds.empty(); ++line) {
    llvm::StringRef right;
    llvm::StringRef found;
    std::tie(right, rights) = rights.split('\n');
    std::tie(found, founds) = founds.split('\n');
    if (lines_agree(right, found)) continue;
    return fmt::format("line {} of the driver's output is '{:.100}' but should be '{:.100}'", line,
                       found.str(), right.str());
  }
  return std::nullopt;
}

}  // namespace portent
