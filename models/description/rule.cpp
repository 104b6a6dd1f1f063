#include "models/description/rule.h"

#include <fmt/format.h>
#include <llvm/Support/GlobPattern.h>

#include <algorithm>
#include <array>
#include <utility>

namespace portent {
namespace {

constexpr std::size_t max_brace_expansions = 1024;

}  // namespace

std::string_view to_string(SourceKind kind) {
  constexpr std::array<std::string_view, source_kind_count> names{"measured", "vendor", "compiler", "fitted",
                                                                  "estimate"};
  return names[static_cast<std::size_t>(kind)];
}

struct OpcodePatterns::Compiled {
  std::vector<std::string> text;  ///< the globs point into it
  std::vector<llvm::GlobPattern> globs;
};

OpcodePatterns::OpcodePatterns(std::vector<std::string> patterns, const SourceLocation& location)
    : patterns_(std::move(patterns)) {
  auto compiled = std::make_shared<Compiled>();
  compiled->text = patterns_;
  for (const std::string& pattern : compiled->text) {
    llvm::Expected<llvm::GlobPattern> glob = llvm::GlobPattern::create(pattern, max_brace_expansions);
    if (!glob) {
      throw Error(location, fmt::format("bad opcode pattern '{}': {}", pattern, toString(glob.takeError())));
    }
    compiled->globs.push_back(std::move(*glob));
  }
  compiled_ = std::move(compiled);
}

bool OpcodePatterns::matches(std::string_view opcode) const {
  return compiled_ &&
         std::ranges::any_of(compiled_->globs, [&](const auto& glob) { return glob.match(opcode); });
}

bool OpcodePatterns::pattern_matches(std::size_t index, std::string_view opcode) const {
  return compiled_->globs.at(index).match(opcode);
}

}  // namespace portent
