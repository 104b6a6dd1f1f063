#pragma once

#include <source_location>
#include <span>
#include <stdexcept>
#include <string>
#include <string_view>

namespace portent {

/// A place in a user's file. Line 0 means the file as a whole.
struct SourceLocation {
  std::string file;
  unsigned line = 0;
};

/// "file:line", "file" or "".
std::string to_string(const SourceLocation& location);

/// The one error type. It says where, what, and what to do; `main` prints it and exits with status 2.
class Error : public std::runtime_error {
 public:
  explicit Error(const std::string& message);
  Error(const SourceLocation& location, const std::string& message);
};

[[noreturn]] void fail_internal(std::string_view what, std::source_location where);

/// An invariant of our own. `assert` is off in every build, as LLVM needs NDEBUG.
inline void check(bool holds, std::string_view what,
                  std::source_location where = std::source_location::current()) {
  if (!holds) fail_internal(what, where);
}

/// "; did you mean 'a' or 'b'?" for the names nearest to a mistyped one, or "" if none is near.
std::string did_you_mean(std::string_view typed, std::span<const std::string> names);

}  // namespace portent
