#include "sim/execute/workload/workload.h"

#include <fmt/format.h>
#include <llvm/ADT/StringRef.h>

#include <algorithm>

#include "isa/arch/architecture.h"
#include "isa/support/files.h"
#include "isa/support/yaml.h"
#include "sim/execute/platform/kept_registers.h"
#include "sim/execute/workload/call_reader.h"
#include "sim/execute/workload/compiler_flags.h"
#include "sim/execute/workload/placement_reader.h"

namespace portent {
namespace {

namespace fs = std::filesystem;

constexpr std::int64_t max_calls = 100'000;
constexpr std::int64_t max_warm_up = 100;
constexpr std::size_t max_sources = 1000;
constexpr std::size_t max_verify_sizes = 1000;

std::vector<std::string> names_of(const Params& params) {
  std::vector<std::string> names;
  for (const auto& [name, value] : params) names.push_back(name);
  return names;
}

std::string offer_params(const std::string& typed, const Params& params) {
  if (params.empty()) return "; the workload has no 'params'";
  const std::string nearest = did_you_mean(typed, names_of(params));
  return nearest.empty() ? fmt::format("; the workload has {}", fmt::join(names_of(params), ", ")) : nearest;
}

Params read_params(const YamlNode* node, const std::vector<std::string>& overrides) {
  Params params;
  for (const YamlNode& entry : node != nullptr ? node->as_map() : std::span<const YamlNode>()) {
    const Expression value(entry.as_text(), entry.location);
    if (!value.references().empty())
      entry.fail(fmt::format("the param '{}' must be a whole number", entry.key));
    params[entry.key] = evaluate(value, {});
  }
  for (const std::string& setting : overrides) {
    const SourceLocation where{"--param " + setting};
    const auto [left, value] = llvm::StringRef(setting).split('=');
    const std::string name = left.trim().str();
    if (value.empty()) throw Error(where, "write it as NAME=N");
    if (!params.contains(name))
      throw Error(where, fmt::format("unknown param '{}'{}", name, offer_params(name, params)));
    params[name] = evaluate(Expression(value, where), {});
  }
  return params;
}

fs::path read_source(const YamlNode& node, const Workload& workload) {
  constexpr std::string_view kinds[] = {".c", ".cpp", ".cc", ".cxx", ".ll", ".bc", ".s", ".S", ".o", ".a"};
  fs::path path = read_path(node, workload);
  if (std::ranges::count(kinds, path.extension().string()) == 0) {
    node.fail(fmt::format("'{}' is not a source: its name must end in {}", node.text, fmt::join(kinds, " ")));
  }
  return path;
}

std::string read_architecture(const YamlNode& node) {
  std::vector<std::string> names = {"sve"};
  for (const Architecture each : all_architectures()) names.emplace_back(to_string(each));
  std::string name = llvm::StringRef(node.as_text()).lower();
  if (std::ranges::count(names, name) == 0)
    node.fail(
        fmt::format("an architecture cannot be '{}'; use one of {}", node.text, fmt::join(names, ", ")));
  return name;
}

void read_program(const YamlNode& root, const WorkloadOverrides& overrides, Workload& workload) {
  const YamlNode& sources = root.at("sources");
  if (sources.as_list().empty() || sources.as_list().size() > max_sources) {
    sources.fail(fmt::format("'sources' must name from 1 to {} files", max_sources));
  }
  for (const YamlNode& item : sources.as_list()) {
    if (item.is_map()) item.allow_keys({"file", "flags"});
    const fs::path& source =
        workload.sources.emplace_back(read_source(item.is_map() ? item.at("file") : item, workload));
    if (item.is_map())
      workload.source_flags[source] = read_compiler_flags(item.or_null("flags"), workload.folder());
  }
  workload.function = overrides.function.empty() ? root.at("function").as_text() : overrides.function;

  workload.flags = {"-O3"};
  if (const YamlNode* flags = root.find("flags")) {
    std::ranges::move(read_compiler_flags(*flags, workload.folder()), std::back_inserter(workload.flags));
  }
  workload.flags.insert(workload.flags.end(), overrides.flags.begin(), overrides.flags.end());

  if (const YamlNode* compiler = root.find("compiler"))
    workload.compiler =
        parse_compiler(fmt::to_string(fmt::join(compiler->as_words(), " ")), workload.folder());
  for (const llvm::StringRef setting : overrides.settings) {
    if (setting.starts_with("compiler="))
      workload.compiler = parse_compiler(setting.split('=').second.str(), ".");
  }
  if (workload.compiler.empty() && std::ranges::any_of(workload.flags, is_pass_plugin))
    workload.compiler = {"clang-22"};
  if (const YamlNode* architectures = root.find("architectures")) {
    for (const YamlNode& item : architectures->as_list()) {
      workload.architectures.push_back(read_architecture(item));
    }
  }
  if (const YamlNode* driver = root.find("driver")) {
    workload.driver = read_source(*driver, workload);
    for (const char* key : {"buffers", "args", "returns", "calls", "verify_sizes", "setup"}) {
      if (const YamlNode* node = root.find(key))
        node->fail(fmt::format("'driver' replaces '{}'; remove one", key));
    }
  }
}

std::optional<double> read_bound(const YamlNode* node) {
  if (node == nullptr) return std::nullopt;
  if (node->as_number() < 0) node->fail("a tolerance cannot be negative");
  return node->as_number();
}

std::vector<std::int64_t> read_sizes(const YamlNode& node) {
  if (node.as_list().size() > max_verify_sizes)
    node.fail(fmt::format("more than {} sizes", max_verify_sizes));
  std::vector<std::int64_t> sizes;
  for (const YamlNode& item : node.as_list()) sizes.push_back(item.as_integer(0, max_buffer_bytes));
  return sizes;
}

/// A list holds for every size param; a map gives a list to each param that it names.
void read_verify_sizes(const YamlNode& node, Workload& workload) {
  if (!node.is_map()) {
    const std::vector<std::int64_t> sizes = read_sizes(node);
    for (const std::string& param : workload.size_params()) workload.verify_sizes[param] = sizes;
    return;
  }
  for (const YamlNode& entry : node.as_map()) {
    if (!workload.params.contains(entry.key))
      entry.fail(fmt::format("unknown param '{}'{}", entry.key, offer_params(entry.key, workload.params)));
    workload.verify_sizes[entry.key] = read_sizes(entry);
  }
}

void read_checks(const YamlNode& root, Workload& workload) {
  if (const YamlNode* tolerance = root.find("tolerance")) {
    tolerance->allow_keys({"relative", "absolute"});
    workload.tolerance = {read_bound(tolerance->find("relative")), read_bound(tolerance->find("absolute"))};
  }
  if (const YamlNode* sizes = root.find("verify_sizes")) read_verify_sizes(*sizes, workload);
  for (const YamlNode& item : root.or_null("clobbers").as_list()) {
    const std::string name = llvm::StringRef(item.as_text()).lower();
    if (!is_register_list(name)) {
      item.fail(fmt::format("'{}' is no register; write a list such as [x19, d8-d15], or 'all'", item.text));
    }
    workload.clobbers.push_back(name);
  }
}

void read_run(const YamlNode& root, Workload& workload) {
  workload.calls = root.integer_or("calls", 1, 1, max_calls);
  if (const YamlNode* warm_up = root.find("warm_up")) workload.warm_up = warm_up->as_integer(0, max_warm_up);
  if (const YamlNode* node = root.find("limits")) {
    node->allow_keys({"instructions", "seconds"});
    RunLimits& limits = workload.limits;
    limits.instructions = node->integer_or("instructions", limits.instructions, 1, 1'000'000'000'000);
    limits.wall_time = std::chrono::seconds(node->integer_or("seconds", limits.wall_time.count(), 1, 86'400));
  }
}

}  // namespace

fs::path Workload::folder() const { return fs::absolute(path).parent_path(); }

std::optional<std::int64_t> Workload::elements() const {
  if (!work) return std::nullopt;
  return evaluate(*work, params) * calls;
}

std::vector<std::string> Workload::size_params() const {
  std::vector<std::string> names;
  const auto add = [&](const std::string& param) {
    if (std::ranges::count(names, param) == 0) names.push_back(param);
  };
  const auto add_all = [&](const Expression& expression) {
    for (const Expression::Reference& reference : expression.references()) {
      if (params.contains(reference.name)) add(reference.name);
    }
  };
  if (work) add_all(*work);
  for (const Buffer& buffer : buffers) add_all(buffer.count);
  for (const Argument& argument : arguments) {
    const Expression* value = std::get_if<Expression>(&argument.value);
    const auto is_its_count = [&](const Buffer& buffer) {
      return buffer.count.references().empty() && evaluate(buffer.count, params) == evaluate(*value, params);
    };
    if (value != nullptr && std::ranges::any_of(buffers, is_its_count)) add_all(*value);
  }
  for (const auto& [param, sizes] : verify_sizes) add(param);
  return names;
}

bool is_workload_setting(std::string_view setting) {
  return setting.starts_with("compiler=") || setting.starts_with("memory=") || setting.starts_with("memory.");
}

Workload load_workload(const fs::path& path, const WorkloadOverrides& overrides) {
  const fs::path file = fs::is_directory(path) ? path / "workload.yaml" : path;
  return parse_workload(read_text(file, max_yaml_bytes), file, overrides);
}

Workload parse_workload(std::string_view text, const fs::path& path, const WorkloadOverrides& overrides) {
  const YamlNode root = parse_yaml(text, path.string());
  check_format_version(root, workload_version);
  root.allow_keys({"version", "sources", "function", "flags",  "architectures", "driver",       "params",
                   "buffers", "args",    "returns",  "work",   "tolerance",     "verify_sizes", "clobbers",
                   "calls",   "warm_up", "memory",   "limits", "setup",         "compiler"});

  Workload workload{.path = path};
  workload.name = path.stem() == "workload"
                      ? (workload.folder() / "").lexically_normal().parent_path().filename()
                      : path.stem();
  workload.params = read_params(root.find("params"), overrides.params);
  read_program(root, overrides, workload);
  read_call(root, workload);
  read_checks(root, workload);
  read_run(root, workload);
  workload.memory = read_placements(root.or_null("memory"), overrides.settings, workload.buffers);
  if (workload.memory.code.cold) workload.warm_up = 0;
  return workload;
}

std::int64_t evaluate(const Expression& expression, const Params& params) {
  return expression.evaluate([&](const std::string& name, std::span<const std::int64_t> arguments) {
    const auto found = params.find(name);
    if (found != params.end() && arguments.empty()) return found->second;
    throw Error(expression.location(), fmt::format("unknown param '{}'{}", name, offer_params(name, params)));
  });
}

double real_value(const Number& number, const Params& params) {
  if (const double* real = std::get_if<double>(&number)) return *real;
  return static_cast<double>(evaluate(std::get<Expression>(number), params));
}

}  // namespace portent
