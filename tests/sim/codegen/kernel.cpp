#include "tests/sim/codegen/kernel.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <iterator>
#include <map>
#include <sstream>
#include <utility>

#include "models/description/load.h"
#include "sim/execute/executed_trace.h"
#include "sim/system/simulate.h"
#include "tests/support/paths.h"

namespace portent::test {

const CoreDescription& shipped_core(const std::string& name) {
  static std::map<std::string, CoreDescription> cores;
  if (!cores.contains(name)) cores.emplace(name, load_core(name));
  return cores.at(name);
}

Decisions decide(const std::string& settings) {
  std::istringstream words(settings);
  return parse_decisions(std::vector<std::string>(std::istream_iterator<std::string>(words), {}));
}

std::vector<std::string> instructions_of(const std::string& assembly) {
  std::istringstream lines(assembly);
  std::vector<std::string> instructions;
  for (std::string line; std::getline(lines, line);) {
    if (line.size() > 1 && line[0] == '\t' && line[1] != '.')
      instructions.push_back(line.substr(0, line.find(".Ltmp")).substr(1));
  }
  return instructions;
}

const DecisionRecord& Variant::decision(const std::string& name) const {
  const auto found = std::ranges::find(decisions, name, &DecisionRecord::name);
  check(found != decisions.end(), "the decision has a record");
  return *found;
}

const EmittedLoop& Variant::main_loop() const {
  const auto found = std::ranges::find(loops, LoopRole::main, &EmittedLoop::role);
  check(found != loops.end(), "the function has a main loop");
  return *found;
}

std::vector<std::string> Variant::body_text() const {
  const std::size_t begin = assembly.find('\n' + main_loop().label + ':');
  return instructions_of(assembly.substr(begin, assembly.find("\n.Lloop_end", begin) - begin));
}

std::vector<std::string> Variant::body() const {
  std::vector<std::string> mnemonics = body_text();
  for (std::string& line : mnemonics) line = line.substr(0, line.find_first_of("\t "));
  return mnemonics;
}

Kernel::Kernel(CoreDescription core, const std::string& text, const std::string& workload,
               const std::string& file)
    : core_(std::move(core)), folder_(std::make_unique<TemporaryDirectory>()) {
  const auto path = folder_->write(file, text);
  workload_ = parse_workload("sources: [" + file + "]\nfunction: kernel\n" + workload,
                             folder_->path() / "workload.yaml");
  source_ = load_source(path, core_.target, workload_.flags);
}

Kernel::Kernel(CoreDescription core, Workload workload)
    : core_(std::move(core)),
      workload_(std::move(workload)),
      source_(load_source(workload_.sources.front(), core_.target, workload_.flags)) {}

Kernel Kernel::shipped(const CoreDescription& core, const std::string& name,
                       const WorkloadOverrides& overrides) {
  return {core, load_workload(source_path("workloads") / name / "workload.yaml", overrides)};
}

Variant Kernel::compile(const std::string& decisions, std::optional<unsigned> loop) const {
  return {
      portent::compile(source_, core_, decide(decisions), {.function = workload_.function, .loop = loop})};
}

const ExecutableBuilder& Kernel::builder() {
  if (!builder_) builder_.emplace(workload_, core_.target);
  return *builder_;
}

std::string Kernel::failure(const Variant& variant) {
  if (!verifier_) verifier_.emplace(builder().build_with(compile_reference(source_, core_.target)));
  const Verdict verdict = verifier_->verify(builder().build_with(variant.object),
                                            sizes_around(variant.main_loop().elements_per_iteration));
  return verdict.failure;
}

double Kernel::cycles(const Variant& variant) {
  const auto trace = trace_program(builder().build_with(variant.object));
  const Simulation simulation = simulate(*trace, core_);
  return static_cast<double>(simulation.cycles) / simulation.calls;
}

void expect_declined(const Kernel& kernel, const std::string& name, const std::string& value,
                     const std::string& reason, const std::string& others) {
  const Variant variant = kernel.compile(others + " " + name + "=" + value);
  EXPECT_FALSE(variant.decision(name).applied) << reason;
  EXPECT_THAT(variant.decision(name).reason, testing::HasSubstr(reason));
  EXPECT_TRUE(variant.object == kernel.compile(others).object) << "not left as it was: " << reason;
}

}  // namespace portent::test
