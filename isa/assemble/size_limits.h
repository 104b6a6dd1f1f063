// The stated limits on the size of assembly. A directive's count is read before it runs, so that
// `.rept 1000000000` is refused at once and by its line.
#pragma once

#include <llvm/MC/MCParser/MCAsmParser.h>

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace portent {

inline constexpr std::uint64_t max_expanded_bytes = std::uint64_t{64} << 20;
inline constexpr std::uint64_t max_expansions = 100'000;
inline constexpr std::uint64_t max_filled_bytes = std::uint64_t{128} << 20;

/// The body of the .macro, .rept or .irp at the start of `text`, with the directives round it.
std::string_view expansion_body(std::string_view text);

/// Each function returns the limit broken, if any.
class SizeLimits {
 public:
  explicit SizeLimits(llvm::MCAsmParser& parser) : parser_(parser) {}

  /// Whether count_directive() has anything to check.
  static bool watches(std::string_view directive);

  /// Counts what macros and .include have added since the last call.
  std::optional<std::string> count_new_text();

  /// Looks ahead at a directive, in lower case, that is about to run. `text` starts at it.
  std::optional<std::string> count_directive(std::string_view directive, std::string_view text);

 private:
  std::uint64_t peek_count();

  llvm::MCAsmParser& parser_;
  unsigned buffers_ = 1;
  std::uint64_t expanded_ = 0;
  std::uint64_t filled_ = 0;
};

}  // namespace portent
