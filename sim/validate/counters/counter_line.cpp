#include "sim/validate/counters/counter_line.h"

#include <fmt/format.h>
#include <llvm/ADT/ArrayRef.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/ADT/StringRef.h>
#include <llvm/Support/Regex.h>

#include <algorithm>
#include <cmath>
#include <iterator>
#include <nlohmann/json.hpp>
#include <utility>
#include <vector>

namespace portent {
namespace {

using llvm::StringRef;
using Fields = std::vector<StringRef>;
using Groups = llvm::SmallVector<StringRef, 12>;

constexpr std::size_t longest_line = 1024;

[[noreturn]] void refuse_locale(const SourceLocation& location) {
  throw Error(location,
              "this was written in a decimal-comma locale, which breaks perf's -x, and -j layouts; "
              "run it again as 'LC_ALL=C perf stat ...'");
}

bool is_uncounted(StringRef text) { return text.starts_with_insensitive("<not "); }
bool is_digits(StringRef text) { return !text.empty() && std::ranges::all_of(text, llvm::isDigit); }
bool is_word(StringRef text) { return !text.empty() && llvm::isAlpha(text.front()) && !text.contains(' '); }

/// perf may follow an event with its PMU: `cycles [armv8_pmuv3_0]`.
bool is_event(StringRef text) { return is_word(text.ends_with("]") ? text.rsplit('[').first.rtrim() : text); }

/// With a point or a comma before its fraction.
std::optional<double> decimal(StringRef text) {
  std::string plain = text.str();
  std::ranges::replace(plain, ',', '.');
  double value = 0;
  if (plain.empty() || !llvm::isDigit(plain.front()) || !llvm::to_float(plain, value) ||
      !std::isfinite(value))
    return std::nullopt;
  return value;
}

/// Events are counted in whole numbers, so any mark before a last group of three digits separates thousands.
std::optional<double> count(StringRef text) {
  static const llvm::Regex grouped("^[0-9]{1,3}([,.' ][0-9]{2,3})*[,.' ][0-9]{3}$");
  if (!grouped.match(text)) return decimal(text);
  std::string digits;
  std::ranges::copy_if(text, std::back_inserter(digits), llvm::isDigit);
  return decimal(digits);
}

bool is_count(StringRef text) { return count(text).has_value(); }

/// Whether this opens like the `/event=0x11,period=9/` of an event, and not like the rest of a thread's name
/// such as `kworker/0:1`.
bool opens_terms(StringRef text) {
  const StringRef terms = text.drop_front().split('/').first;
  return text.size() > terms.size() + 1 && terms.contains('=') && !terms.contains(' ');
}

/// Quotes hold a field together, as do the slashes around an event's terms.
Fields split_fields(StringRef text, char separator) {
  Fields fields;
  bool quoted = false;
  std::size_t start = 0;
  for (std::size_t at = 0; at <= text.size(); ++at) {
    if (at == text.size() || (text[at] == separator && !quoted)) {
      fields.push_back(text.slice(start, at).trim(" \t\""));
      start = at + 1;
    } else if (text[at] == '"') {
      quoted = !quoted;
    } else if (text[at] == '/' && opens_terms(text.substr(at))) {
      at = text.find('/', at + 1);
    }
  }
  return fields;
}

CounterLine json_line(StringRef text, const SourceLocation& location) {
  const auto object = nlohmann::json::parse(text.rtrim(','), nullptr, /*allow_exceptions=*/false);
  if (!object.is_object()) {
    static const llvm::Regex decimal_comma("[0-9],[0-9]");
    if (decimal_comma.match(text)) refuse_locale(location);
    throw Error(location,
                "this line of 'perf stat -j' is not a whole JSON object; keep one object a line, as perf "
                "writes them");
  }
  const auto field = [&](const char* key) {
    const auto found = object.find(key);
    return found == object.end() || found->is_null() ? std::string()
           : found->is_string() ? StringRef(found->get_ref<const std::string&>()).trim().str()
                                : found->dump();
  };
  CounterLine line{.event = field("event"),
                   .value = decimal(field("counter-value")),
                   .running_percent = decimal(field("pcnt-running")).value_or(100),
                   .interval = field("interval")};
  for (const char* key : {"cpu", "core", "cache", "cluster", "die", "socket", "node", "thread", "cgroup"})
    line.scope += field(key) + " ";
  if (line.event.empty()) throw Error(location, "this count has no 'event'");
  if (!line.value && !is_uncounted(field("counter-value")))
    throw Error(location, "'counter-value' is not a count");
  return line;
}

/// perf prints percentages with two decimals, which a decimal comma makes a field of their own. `rest` starts
/// at the run time, or at such a variance.
bool has_split_percentage(llvm::ArrayRef<StringRef> rest) {
  const auto is_fraction = [](StringRef text) { return text.size() == 2 && is_digits(text); };
  return rest.size() > 2 && (rest[1].ends_with("%") ? is_fraction(rest[1].drop_back())
                                                    : is_digits(rest[1]) && is_fraction(rest[2]));
}

/// `[time,] [scope,] value, unit, event, [cgroup,] [variance%,] run time, percent running, metric, metric
/// unit`
std::optional<CounterLine> separated_line(const Fields& fields, char separator,
                                          const SourceLocation& location) {
  for (std::size_t at = 0; at + 2 < fields.size(); ++at) {
    const std::optional<double> value = count(fields[at]);
    const StringRef unit = fields[at + 1];
    if ((!value && !is_uncounted(fields[at])) || !(unit.empty() || is_word(unit)) ||
        !is_event(fields[at + 2]))
      continue;
    const auto rest = llvm::ArrayRef(fields).drop_front(at + 3).drop_until(is_count);
    if (rest.size() < 2 && (separator == ' ' || at + 3 < fields.size())) return std::nullopt;
    if (separator == ',' && has_split_percentage(rest)) refuse_locale(location);

    CounterLine line{.event = fields[at + 2].str(), .value = value};
    if (rest.size() >= 2) line.running_percent = decimal(rest[1]).value_or(100);
    const bool timed = at > 0 && decimal(fields[0]);
    if (timed) line.interval = fields[0].str();
    line.scope = llvm::join(llvm::ArrayRef(fields).slice(timed ? 1 : 0, timed ? at - 1 : at), " ");
    if (at + 3 < fields.size() && !is_count(fields[at + 3]) && !fields[at + 3].ends_with("%"))
      line.scope += " " + fields[at + 3].str();
    return line;
  }
  return std::nullopt;
}

/// What may open a line of the human layout, as three groups: a time, then a processor, a group of them with
/// their number, or a thread.
constexpr const char* time_and_scope =
    "^([0-9]+[.,][0-9]{9}[ \t]+)?"
    "(CPU[0-9]+[ \t]+|[SN]-?[0-9][-A-Z0-9]*[ \t]+([0-9]+[ \t]+)?|.{1,16}-[0-9]+[ \t]+)?";

/// In parentheses, or from an old perf in brackets.
std::optional<double> closing_percent(StringRef text) {
  static const llvm::Regex running(R"([[(] *([0-9]+([.,][0-9]+)?)%[])]$)");
  Groups groups;
  return running.match(text, &groups) ? decimal(groups[1]) : std::nullopt;
}

/// `[time] [scope] count [unit] event [[pmu]] [cgroup] [# metric] [( +- variance% )] [(percent running%)]`
std::optional<CounterLine> human_line(StringRef text) {
  static const llvm::Regex layout(
      std::string(time_and_scope) +
          "(<not [a-z]+>|[0-9]([0-9,.']| [0-9]{3})*)[ \t]+((msec|ns)[ \t]+)?"
          "([a-z][^ \t]*([ \t]+\\[[a-z][^ \t]*])?)(  +[a-z0-9/][^ \t]*)?[ \t]*([[#(].*)?$",
      llvm::Regex::IgnoreCase);
  Groups groups;
  if (!layout.match(text, &groups)) return std::nullopt;
  CounterLine line{.event = groups[8].str(),
                   .value = count(groups[4]),
                   .running_percent = closing_percent(text).value_or(100),
                   .interval = groups[1].trim().str(),
                   .scope = groups[2].trim().str() + groups[10].trim().str()};
  if (!line.value && !is_uncounted(groups[4])) return std::nullopt;
  return line;
}

/// `event, value`, as one copies it from a debugger or a spreadsheet. An event may go by its number.
std::optional<CounterLine> plain_line(Fields fields, const SourceLocation& location) {
  const bool opens_like_perf = fields.size() > 2 && fields[0].empty() && fields[1].empty();
  std::erase(fields, "");
  if (fields.size() == 2 && is_digits(fields[0]) && is_word(fields[1])) std::swap(fields[0], fields[1]);
  if (fields.size() < 2 || !(is_word(fields[0]) || fields[0].starts_with_insensitive("0x")))
    return std::nullopt;
  CounterLine line{.event = fields[0].str(), .value = count(fields[1])};
  if (fields[1].starts_with("-") && count(fields[1].drop_front()))
    throw Error(location, "a count cannot be negative");
  if (!line.value && !is_uncounted(fields[1])) return std::nullopt;
  if (opens_like_perf && fields.size() > 2 && is_count(fields[2])) {
    throw Error(
        location,
        fmt::format(
            "{} has no count: in the layout of 'perf stat -x' that is the first field, which is empty",
            line.event));
  }
  if (fields.size() > 2 && is_digits(fields[2])) {
    throw Error(
        location,
        fmt::format("{} has several values; write 'event,value', with no thousands separator", line.event));
  }
  return line;
}

/// Locales separate thousands with no-break spaces and typographic apostrophes.
std::string with_ascii_separators(StringRef text) {
  std::string ascii = text.str();
  for (const StringRef mark : {"\u00a0", "\u202f", "\u2019"}) {
    ascii = llvm::join(llvm::SmallVector<StringRef>(llvm::split(ascii, mark)), " ");
  }
  return ascii;
}

}  // namespace

std::optional<CounterLine> parse_counter_line(std::string_view text, const SourceLocation& location) {
  if (text.size() > longest_line) return std::nullopt;
  const std::string ascii = with_ascii_separators(text);
  const StringRef line = StringRef(ascii).trim();
  if (line.empty() || line.starts_with("#")) return std::nullopt;
  if (line.contains("\"counter-value\"")) return json_line(line, location);
  if (line.starts_with("{")) return std::nullopt;
  for (const char separator : StringRef(";\t|,:")) {
    if (auto found = separated_line(split_fields(line, separator), separator, location)) return found;
  }
  if (auto found = human_line(line)) return found;
  if (auto found = separated_line(split_fields(line, ' '), ' ', location)) return found;
  for (const char separator : StringRef(";\t|,=:")) {
    if (auto found = plain_line(split_fields(line.split('#').first, separator), location)) return found;
  }
  return std::nullopt;
}

std::optional<double> running_percent_below(std::string_view text) {
  static const llvm::Regex metric_alone(std::string(time_and_scope) + "#");
  const StringRef line = StringRef(text).trim();
  return line.size() <= longest_line && metric_alone.match(line) ? closing_percent(line) : std::nullopt;
}

}  // namespace portent
