#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <ostream>
#include <string>
#include <vector>

#include "sim/cli/flags.h"
#include "sim/input/input.h"
#include "sim/report/report.h"

namespace portent {

// Groups of options that several subcommands share.

/// --core and --set.
struct CoreOptions {
  std::vector<std::string> cores;
  std::vector<std::string> overrides;

  void declare(Flags& flags, Flags::Need need = Flags::Need::required);
  CoreDescription load() const;
  std::vector<CoreDescription> load_all() const;
};

/// --format and -o.
struct OutputOptions {
  std::string format_name;
  std::string path;
  Format richest = Format::html;  ///< the command has this format, and those before it

  void declare(Flags& flags);
  void declare_format(Flags& flags);

  /// The one named, or else the one that the file's name suggests. Throws for one beyond `richest`.
  Format format() const;

  /// To the file, atomically, or to standard output.
  void write(const std::function<void(std::ostream&)>& writer) const;
};

/// --function, --loop, --param and compiler flags; for loop mode also --region, --whole, --taken,
/// --iterations.
struct InputOptions {
  RegionSelection selection;
  std::optional<std::uint64_t> loop;
  std::optional<std::uint64_t> iterations;
  std::vector<std::string> params;
  std::vector<std::string> compiler_flags;
  std::vector<std::string> reserved;
  bool no_alias = false;
  bool returns_nothing = false;
  std::string compiler;
  std::vector<std::string> placements;
  std::vector<std::string> triples;

  void declare(Flags& flags);
  void declare_loop_mode(Flags& flags);
  void declare_rescheduling(Flags& flags);
  Request request(const std::string& input) const;
};

/// --with.
struct DecisionOptions {
  std::vector<std::string> settings;

  void declare(Flags& flags);
  Decisions decisions() const { return parse_decisions(settings); }
};

/// --jobs.
struct JobOptions {
  std::optional<std::uint64_t> jobs;

  void declare(Flags& flags);
  /// As WorkerOptions::jobs takes it.
  unsigned count() const { return jobs.value_or(0); }
};

}  // namespace portent
