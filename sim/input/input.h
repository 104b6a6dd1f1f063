#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "isa/loops/region.h"
#include "sim/analysis/analyse.h"
#include "sim/codegen/compile.h"
#include "sim/codegen/pragmas.h"
#include "sim/input/assembly_code.h"
#include "sim/input/probe.h"

namespace portent {

/// What the user wants measured, apart from the core and the decisions.
struct Request {
  std::filesystem::path input;
  RegionSelection selection;
  std::vector<std::string> compiler_flags;
  std::vector<std::string> params;  ///< NAME=N or NAME=A,B,C, for a workload
  std::optional<std::uint64_t> iterations;
  AnalysisOptions analysis;           ///< `elements`, if given, stands in for what the input says
  std::vector<std::string> settings;  ///< see WorkloadOverrides
  std::string label;                  ///< those of them that a comparison varies
  bool function_only = false;         ///< generated code leaves out the rest of the function's file

  // For rescheduling assembly.
  std::vector<std::string> reserved;
  bool no_alias = false;
  bool returns_nothing = false;

  std::string triple;  ///< llvm-mca's -mtriple or -march, which must agree with the core
};

/// How much Input::measure() finds out.
struct Effort {
  bool verify = true;
  bool test_causes = true;
  std::span<const CoreDescription> perturbed;
};

/// The code for one of a workload's sources.
struct GeneratedFile {
  std::filesystem::path source;
  Compiled code;
};

enum class InputKind : std::uint8_t { machine_code, source, workload, recording };

InputKind input_kind(const std::filesystem::path& input);

/// The compiler that is to build a source in Portent's place: the one named, or clang for a pass plugin.
/// Empty if there is none.
std::vector<std::string> users_compiler(const Request& request);

/// One input, made ready for one core, which must outlive it. What all versions share is done when it is
/// opened, so that forked workers need not repeat it.
class Input {
 public:
  virtual ~Input() = default;

  /// A Result for each loop or region, or one for a whole call.
  virtual std::vector<Result> measure(const Decisions& decisions) = 0;

  /// For a forked worker, ahead of its measure().
  void set_effort(const Effort& effort);

  /// From now on, measure() gives only the versions that can be ranked against others, verified where they
  /// can be run: against `first`, the input that the user named first, if that takes the same arguments.
  virtual void prepare_ranking(Input* /*first*/) {}

  /// The code that measure() times. Throws unless the input is C, C++ or LLVM IR.
  virtual Compiled generate(const Decisions& decisions, bool keep_ir) const;

  /// The same for each source that has decisions, or else for the function's own.
  virtual std::vector<GeneratedFile> generate_files(const Decisions& decisions, bool keep_ir) const;

  /// Throws if code that is about to be written is not that which was verified, and fails the same check.
  virtual void confirm(const Decisions& /*decisions*/, std::span<const GeneratedFile> /*files*/) {}

  /// Throws unless the decisions can apply to this input.
  virtual void check_decisions(const Decisions& decisions) const;

  // For `tune`, in this order.

  /// Does once what all variants share.
  virtual void prepare_search(const Decisions& fixed);
  virtual Probe probe(const Decisions& decisions, const Screen& screen);
  /// The name of a LoopProbe's source, as a LoopPlace has it.
  virtual std::string name_of_source(unsigned /*source*/) const { return ""; }
  virtual void open_source(unsigned /*source*/) {}
  /// From now on, measure() verifies, and also times a short and a long call.
  virtual void prepare_finalists(const Probe& /*baseline*/) {}
  std::optional<ClangRecipe> clang_recipe(const Decisions& decisions) const;

  const Request& request() const { return request_; }
  const CoreDescription& core() const { return core_; }

  /// Null where the function is given as machine code.
  virtual const SourceModule* source() const { return nullptr; }

  /// Null unless it is given as assembly text.
  AssemblyCode* assembly() { return assembly_ ? &*assembly_ : nullptr; }
  const AssemblyCode* assembly() const { return assembly_ ? &*assembly_ : nullptr; }

  /// Which function and loop of source() the decisions apply to.
  CompileOptions compile_options() const;

 protected:
  /// As the user spelt it; empty for all.
  virtual const std::string& chosen_function() const { return request_.selection.function; }
  virtual bool has_users_compiler() const { return !users_compiler(request_).empty(); }
  void open_assembly(const std::filesystem::path& path, std::vector<std::string> flags) {
    assembly_.emplace(path, std::move(flags), chosen_function(), request_, core_);
  }
  void choose_loop(unsigned id) { request_.selection.loop = id; }

  bool verifies() const { return verifies_; }

  /// From now on, compile_variant() starts from the source as prepare_source() leaves it.
  void prepare_own_source(std::vector<std::string> roots);
  const SourceModule& variant_source() const { return prepared_ ? *prepared_ : *source(); }
  Compiled compile_variant(const Decisions& decisions) const;
  Compiled compile_source(const SourceModule& source, const Decisions& decisions,
                          const CompileOptions& options) const;

  Input(Request request, const CoreDescription& core) : request_(std::move(request)), core_(core) {}

 private:
  [[noreturn]] void refuse_decisions() const;

  Request request_;
  const CoreDescription& core_;
  std::optional<AssemblyCode> assembly_;
  bool verifies_ = true;
  std::optional<SourceModule> prepared_;
  std::vector<std::string> roots_;
};

std::unique_ptr<Input> open_input(const Request& request, const CoreDescription& core);

}  // namespace portent
