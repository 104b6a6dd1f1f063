#include "sim/cli/command_line.h"

#include <fmt/format.h>
#include <llvm/ADT/StringExtras.h>
#include <spdlog/spdlog.h>

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>
#include <algorithm>
#include <cmath>
#include <functional>
#include <iostream>
#include <iterator>
#include <tuple>

#include "isa/support/error.h"
#include "isa/support/file_guard.h"
#include "sim/cli/foreign_flags.h"
#include "sim/cli/manual.h"

namespace portent {
namespace {

constexpr const char* program_tagline = "What a loop costs on a core, why, and which version to ship";

/// Takes what follows `--` off the arguments, respells the flags that llvm-mca shares and refuses its others.
std::vector<std::string> split_compiler_flags(std::vector<std::string>& arguments) {
  const auto dashes = std::ranges::find(arguments, "--");
  std::vector<std::string> flags(dashes == arguments.end() ? dashes : dashes + 1, arguments.end());
  arguments.erase(dashes, arguments.end());
  for (std::string& argument : arguments) {
    if (is_shared_mca_flag(argument)) argument.insert(0, "-");
    if (const auto advice = advice_on_mca_flag(argument)) {
      throw Error(
          fmt::format("'{}' is llvm-mca's flag: {}. A flag for the compiler follows --", argument, *advice));
    }
  }
  return flags;
}

std::vector<ManualEntry> manual_entries(const CLI::App& parent, const std::string& prefix) {
  std::vector<ManualEntry> entries;
  for (const CLI::App* app : parent.get_subcommands({})) {
    if (app->get_group().empty()) continue;
    ManualEntry& entry = entries.emplace_back(ManualEntry{prefix + app->get_name(), app->get_description()});
    for (const CLI::Option* option : app->get_options()) {
      const std::string value = option->get_expected_max() > 0 ? option->get_option_text() : "";
      entry.arguments.push_back({option->get_name(false, true), value, option->get_description()});
    }
    std::ranges::move(manual_entries(*app, entry.command + " "), std::back_inserter(entries));
  }
  return entries;
}

void add_manual_commands(CLI::App& app) {
  app.add_subcommand("manual", "Print the manual page")->group("")->callback([&app] {
    write_manual_page(manual_entries(app, ""), program_tagline, std::cout);
  });
  app.add_subcommand("completion", "Print the bash completion script")->group("")->callback([&app] {
    write_bash_completion(manual_entries(app, ""), std::cout);
  });
}

std::string advice_on(const std::string& argument, const std::vector<std::string>& known_here) {
  if (is_compiler_flag(argument)) return "; flags for the compiler follow --";
  const std::string name = argument.substr(0, argument.find('='));
  std::vector<std::string> takers;
  for (const SubcommandEntry& entry : subcommands()) {
    CLI::App parser;
    Flags flags(parser, {});
    const std::unique_ptr<Subcommand> command = entry.make();
    command->declare(flags);
    if (name.starts_with("--") && parser.get_option_no_throw(name) != nullptr)
      takers.push_back(llvm::StringRef(entry.group + " " + entry.name).ltrim().str());
  }
  return takers.empty() ? did_you_mean(name, known_here)
                        : fmt::format("; it belongs to {}", fmt::join(takers, ", "));
}

/// CLI11 says only that an argument was not expected.
[[noreturn]] void fail_usage(const CLI::App& root, const CLI::ParseError& error) {
  const CLI::App* app = &root;
  std::string path = "portent";
  for (; !app->get_subcommands().empty(); path += " " + app->get_name()) app = app->get_subcommands().front();
  std::vector<std::string> names;
  for (const CLI::App* child : app->get_subcommands({})) names.push_back(child->get_name());
  for (const CLI::Option* option : app->get_options()) {
    for (const std::string& name : option->get_lnames()) names.push_back("--" + name);
  }
  const std::vector<std::string> unknown = root.remaining(true);
  const std::string problem = unknown.empty() ? error.what()
                                              : fmt::format("unexpected argument '{}'{}", unknown.front(),
                                                            advice_on(unknown.front(), names));
  throw Error(fmt::format("{}\nSee '{} --help'.", problem, path));
}

CLI::Option* add_text_option(CLI::App& app, const std::string& name, const std::string& meta,
                             const std::string& help, const std::function<void(const std::string&)>& take) {
  const auto take_each = [take](const CLI::results_t& texts) {
    std::ranges::for_each(texts, take);
    return true;
  };
  return app.add_option(name, CLI::callback_t(take_each), help)->option_text(meta);
}

}  // namespace

void Flags::add(const std::string& name, bool& value, const std::string& help) {
  app_.add_flag_callback(name, [&value] { value = true; }, help);
}

void Flags::add(const std::string& name, std::string& value, const std::string& meta, const std::string& help,
                Need need) {
  add_text_option(app_, name, meta, help, [&value](const std::string& text) {
    value = text;
  })->required(need == Need::required);
}

void Flags::add(const std::string& name, std::vector<std::string>& values, const std::string& meta,
                const std::string& help, Need need) {
  CLI::Option* option =
      add_text_option(app_, name, meta, help, [&values](const std::string& text) { values.push_back(text); });
  option->required(need == Need::required)->take_all();
  if (option->get_positional()) option->expected(1, -1)->allow_extra_args();
}

void Flags::add(const std::string& name, std::optional<std::uint64_t>& value, std::uint64_t least,
                std::uint64_t most, const std::string& help) {
  add_text_option(app_, name, "N", help, [=, &value](const std::string& text) {
    if (llvm::to_integer(text, value.emplace(), 10) && *value >= least && *value <= most) return;
    throw Error(fmt::format("{} must be a whole number from {} to {}, not '{}'", name, least, most, text));
  });
}

void Flags::add(const std::string& name, std::optional<double>& value, const std::string& meta,
                const std::string& help) {
  add_text_option(app_, name, meta, help, [=, &value](const std::string& text) {
    if (!text.empty() && llvm::to_float(text, value.emplace()) && std::isfinite(*value) && *value >= 0)
      return;
    throw Error(fmt::format("{} must be a number that is not negative, not '{}'", name, text));
  });
}

void Flags::add_output(const std::string& name, std::string& path, Output kind, const std::string& help,
                       Need need) {
  add(name, path, kind == Output::folder ? "DIR" : "FILE", help, need);
  outputs_.emplace_back(&path, kind);
}

void Flags::declare_outputs() const {
  bool prints = false;
  bool result_in_file = false;
  for (const auto& [path, kind] : outputs_) {
    if (kind == Output::folder) {
      declare_output_folder(*path);
    } else if (*path == "-" && kind != Output::file) {
      prints = true;
    } else if (!path->empty()) {
      declare_output(*path);
      result_in_file |= kind == Output::result;
    }
  }
  if (prints || !result_in_file) declare_standard_output();
}

void Flags::add_trailing(std::vector<std::string>& values) {
  values = compiler_flags_;
  takes_trailing_ = true;
}

void Flags::add_compiler_flags(std::vector<std::string>& values) {
  add_trailing(values);
  const auto pass_on = [&](const std::string& name, const std::string& meta, const std::string& help) {
    add_text_option(app_, name, meta, help, [name, &values](const std::string& text) {
      values.push_back(name + text);
    })->take_all();
  };
  pass_on("-D", "NAME[=VALUE]", "Define a macro; any other compiler flag follows --");
  pass_on("-I", "DIR", "Look for included files here");
}

ExitStatus run_command_line(std::vector<std::string> arguments) {
  const std::vector<std::string> compiler_flags = split_compiler_flags(arguments);
  CLI::App app(program_tagline, "portent");
  app.set_version_flag("--version", "portent " PORTENT_VERSION)->configurable(false);
  app.require_subcommand(1);
  add_manual_commands(app);

  std::vector<std::tuple<CLI::App*, std::unique_ptr<Subcommand>, Flags>> commands;
  CLI::App* model = nullptr;
  for (const SubcommandEntry& entry : subcommands()) {
    if (!entry.group.empty() && model == nullptr) {
      model = app.add_subcommand(entry.group, "Inspect and audit core descriptions")->require_subcommand(1);
    }
    CLI::App* parser = (entry.group.empty() ? &app : model)->add_subcommand(entry.name, entry.summary);
    auto& [unused, command, flags] =
        commands.emplace_back(parser, entry.make(), Flags(*parser, compiler_flags));
    command->declare(flags);
    parser->add_flag_callback(
        "-v,--verbose", [] { spdlog::set_level(spdlog::level::debug); }, "Log each step");
  }

  if (arguments.empty()) throw Error("name a command\n\n" + app.help());
  try {
    std::ranges::reverse(arguments);  // as CLI11 takes them
    app.parse(arguments);
  } catch (const CLI::Success& request) {
    app.exit(request);
    return ExitStatus::done;
  } catch (const CLI::ParseError& error) {
    fail_usage(app, error);
  }
  for (const auto& [parser, command, flags] : commands) {
    if (!parser->parsed()) continue;
    if (!compiler_flags.empty() && !flags.takes_trailing()) {
      throw Error(fmt::format("'{}' takes no compiler flags", parser->get_name()));
    }
    const FileGuard guard;
    flags.declare_outputs();
    const ExitStatus status = command->run();
    check_no_output_was_read();
    return status;
  }
  return ExitStatus::done;
}

}  // namespace portent
