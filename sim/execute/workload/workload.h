#pragma once

#include <chrono>
#include <cstdint>
#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "isa/assemble/compiler.h"
#include "isa/support/error.h"
#include "isa/support/expression.h"
#include "sim/execute/workload/element.h"

namespace portent {

inline constexpr std::int64_t workload_version = 1;
inline constexpr std::uint64_t max_buffer_bytes = std::uint64_t{512} << 20;  ///< of all buffers together
inline constexpr std::size_t max_buffers = 256;
inline constexpr std::size_t max_arguments = 64;

/// In the fields of an array of structs, the number of the one in hand.
inline constexpr const char* struct_index_name = "i";

using Params = std::map<std::string, std::int64_t>;

/// Arithmetic on the params, or a floating-point literal.
using Number = std::variant<Expression, double>;

/// Elements on either side of a buffer that a function may read and overwrite.
struct Padding {
  std::uint64_t before = 0;
  std::uint64_t after = 0;
};

/// An argument of a call, or a field of a struct.
struct Argument {
  enum class Kind : std::uint8_t {
    scalar,  ///< or a pointer
    vector,  ///< the contents of `buffer`
    record,  ///< the struct in `buffer`, by value
    result,  ///< `buffer` takes the struct that the function returns
  };

  std::optional<std::size_t> buffer;  ///< of a pointer; several arguments may point into one buffer
  Expression offset{0};               ///< in elements
  ElementType type = ElementType::size;
  Number value{Expression(0)};
  Kind kind = Kind::scalar;

  // For a field.
  Expression count{1};              ///< of an array
  std::optional<std::uint64_t> at;  ///< its offset in bytes, where that is not the natural one
  std::vector<Argument> fields;     ///< of a struct inside the struct
};

struct Buffer {
  enum class Fill : std::uint8_t { random, zero, iota, permutation, values, file, fields };

  std::string name;
  ElementType type = ElementType::u8;
  Expression count{0};
  Fill fill = Fill::zero;
  std::vector<Number> values;  ///< repeated to fill the buffer
  std::vector<Number> range;   ///< empty, or the least and the greatest random value, verification's too
  std::filesystem::path file;  ///< little-endian elements
  std::optional<Number> last;  ///< replaces the final element: a string's terminator
  std::uint64_t align = 64;
  Padding padding;
  SourceLocation location;
  std::vector<Argument> fields;  ///< of each of `count` structs
};

struct SetupCall {
  std::string function;
  std::vector<Argument> arguments;
};

/// Cortex-M's memories.
enum class MemoryKind : std::uint8_t { tcm, sram, external, flash };

struct MemoryChoice {
  MemoryKind memory = MemoryKind::tcm;
  bool cold = false;  ///< the measured call does not find it in the caches
};

/// Where the parts of a program lie.
struct Placements {
  MemoryChoice code;
  MemoryChoice constants;
  MemoryChoice globals;
  MemoryChoice buffers;
  std::map<std::string, MemoryChoice> named_buffers;  ///< those that differ from the rest

  MemoryChoice of_buffer(const std::string& name) const {
    const auto named = named_buffers.find(name);
    return named != named_buffers.end() ? named->second : buffers;
  }
};

/// Two floats agree when |a - b| <= absolute + relative * max(|a|, |b|).
struct Tolerance {
  std::optional<double> relative;
  std::optional<double> absolute;
};

struct RunLimits {
  std::uint64_t instructions = 250'000'000;  ///< in one call
  std::chrono::seconds wall_time{300};       ///< of one run of the program
};

/// A function and how to call it; docs/workloads.md describes the file. Paths are absolute.
struct Workload {
  std::filesystem::path path;  ///< as the user gave it
  std::string name;            ///< the folder's for a workload.yaml, otherwise the file's
  std::vector<std::filesystem::path> sources;
  std::filesystem::path driver;  ///< empty unless a `main` replaces buffers and arguments
  std::string function;
  std::vector<std::string> flags;  ///< for clang: -O3, the file's, then the command line's
  std::map<std::filesystem::path, std::vector<std::string>> source_flags;  ///< more, for one source
  Compiler compiler;
  std::vector<std::string> architectures;  ///< as to_string(Architecture) names them; empty: portable
  Params params;
  std::vector<Buffer> buffers;
  std::vector<Argument> arguments;
  std::vector<SetupCall> setup;        ///< made before the calls, each time that the buffers are filled
  std::optional<ElementType> returns;  ///< for a function with no signature
  std::optional<Expression> work;
  Tolerance tolerance;
  /// For a size param, the only further values that the function takes.
  std::map<std::string, std::vector<std::int64_t>> verify_sizes;
  std::vector<std::string> clobbers;  ///< callee-saved registers that the function may change, in lower case
  Placements memory;
  std::optional<std::uint32_t>
      warm_up;              ///< unmeasured rounds of the calls; by default, enough for predictors
  std::uint32_t calls = 1;  ///< measured back to back, with one Batch::starts_call for them all
  RunLimits limits;

  /// The absolute path of the folder that holds the file.
  std::filesystem::path folder() const;

  /// The elements processed per Batch::starts_call: `work` times `calls`.
  std::optional<std::int64_t> elements() const;

  /// The params that verification varies: those that `work` or a count names, and those passed to the
  /// function that equal a count.
  std::vector<std::string> size_params() const;
};

/// What the command line changes.
struct WorkloadOverrides {
  std::vector<std::string> params;  ///< NAME=N
  std::vector<std::string> flags;
  std::string function;
  std::vector<std::string> settings;  ///< compiler=COMMAND, memory=WHERE or memory.NAME=WHERE
};

/// Whether NAME=VALUE is one of WorkloadOverrides::settings.
bool is_workload_setting(std::string_view setting);

/// A folder stands for its workload.yaml.
Workload load_workload(const std::filesystem::path& path, const WorkloadOverrides& overrides = {});

/// The same for text that stands for the file at `path`.
Workload parse_workload(std::string_view text, const std::filesystem::path& path,
                        const WorkloadOverrides& overrides = {});

std::int64_t evaluate(const Expression& expression, const Params& params);
double real_value(const Number& number, const Params& params);

}  // namespace portent
