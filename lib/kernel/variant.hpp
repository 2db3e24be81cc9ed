// One algorithm for a template: its kernels, its parameters, and how it is launched.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include <tilewright/dtype.hpp>
#include <tilewright/templates.hpp>

#include "codegen/signature.hpp"
#include "core/device_info.hpp"
#include "core/grid_axis.hpp"
#include "kernel/problem.hpp"

namespace tilewright::kernels {

using codegen::Argument;
using core::DeviceInfo;

/// The most workspace that a step may use.
constexpr int64_t max_workspace_bytes = 64 << 20;
/// How many counters a queue has for finding the last group of a split.
constexpr int64_t counter_count = 4096;

constexpr int64_t probe_items = 128;

struct Parameter : ParameterInfo {
  /// If so, the kernel sees it as an upper-case macro. If not, changing it compiles nothing.
  bool compiled = true;
};

/// A variant's parameters, on a device, for a problem.
struct Setting {
  const Parameters& parameters;
  const DeviceInfo& device;
  const Problem& problem;

  /// A parameter that the variant lacks, such as `group_m` for a vector, is 1.
  int64_t operator[](std::string_view name) const {
    const auto found = parameters.find(name);
    return found == parameters.end() ? 1 : found->second;
  }
};

struct Constraint {
  /// What must hold. It is the error message too.
  std::string reason;
  std::function<bool(const Setting&)> holds;
};

/// What one work-group takes, at most.
struct Footprint {
  int64_t group_size = 1;
  int64_t local_bytes = 0;
  /// If not 0, the local memory that this kernel can have, which the device does not report.
  int64_t local_limit = 0;
};

struct Launch {
  std::string kernel;
  int64_t groups = 1;
  int64_t group_size = 1;
  /// Those after PARAMETERS.
  std::vector<Argument> arguments;
  /// How the groups and their items lie along one to three axes. With none, they lie along one.
  std::vector<core::GridAxis> axes{};

  friend bool operator==(const Launch&, const Launch&) = default;
};

/// Arguments of type `index_t`.
inline std::vector<Argument> indices(const std::vector<int64_t>& values) {
  std::vector<Argument> arguments;
  arguments.reserve(values.size());
  for (const int64_t value : values) arguments.push_back({Argument::index, value});
  return arguments;
}

struct Schedule {
  std::vector<Launch> launches;
  int64_t workspace_bytes = 0;
  /// Amounts of work, such as rounds of groups and bytes moved, that the time should be roughly a
  /// sum of multiples of. A profile's selector fits the multiples. Always equally many.
  std::vector<double> effort{};
  /// Whether a launch other than the last writes to the target.
  bool writes_early = false;
  /// See Argument::scratch.
  std::vector<int64_t> scratch_bytes{};
};

struct Invocation;
struct Program;

struct Variant {
  std::string name;
  /// OpenCL C, which follows the generated code (codegen/fused.hpp).
  std::string source;
  bool for_cpu = false;
  /// "vector_width", if it is among them, gives the lanes in a pack. Released defaults never
  /// change: profiles may rely on them.
  std::vector<Parameter> parameters{};
  /// Checked in order, after each parameter's range.
  std::vector<Constraint> constraints{};
  std::function<Footprint(const Setting&)> footprint{};
  std::function<Schedule(const Setting&)> schedule{};
  /// The parameters to use without a profile, where they differ from the defaults: best first, and
  /// ending with some that any device can run. Invalid ones are passed over. Without
  /// this function, the defaults are used.
  std::function<std::vector<Parameters>(const DeviceInfo&, const Problem&)> untuned{};
  /// What it needs of the device and the problem, whatever the parameters.
  std::vector<Constraint> requirements{};
  /// For a variant that relies on more than OpenCL promises: a program that tries that out.
  /// Its kernel `probe` runs as one group of `probe_items`, each of which writes 1 if all is well.
  std::string probe{};
  /// Further macros for the kernel, which depend on the problem.
  std::function<Parameters(const Problem&)> macros{};
  /// See codegen::Style.
  bool reads_memory = false;
  int64_t copy_bytes = 0;
  /// Optional: why a candidate that is otherwise valid cannot run at the problem's sizes, which the
  /// constraints and the footprint must not depend on.
  std::function<std::optional<std::string>(const Setting&)> find_fault_at_sizes{};
  /// Optional: makes the whole program, for a source that does not follow codegen/fused.hpp.
  std::function<Program(const Invocation&, const Setting&)> render{};
  /// Changes whenever its source does. The registry fills it in, except for a user's template.
  std::string fingerprint{};
};

}  // namespace tilewright::kernels
