// How a template's variant declares itself. The tuner, the profile reader and the bindings work
// from these declarations alone.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include <tilewright/dtype.hpp>
#include <tilewright/templates.hpp>

#include "codegen/signature.hpp"
#include "core/device_info.hpp"
#include "core/sizes.hpp"

namespace tilewright::kernels {

using codegen::Argument;
using core::DeviceInfo;
using core::Sizes;

/// The most workspace that a step may use.
constexpr int64_t max_workspace_bytes = 64 << 20;
/// How many counters a queue has for finding the last group of a split.
constexpr int64_t counter_count = 4096;

constexpr int64_t probe_items = 128;

struct Parameter : ParameterInfo {
  /// If so, the kernel sees it as an upper-case macro. If not, changing it compiles nothing.
  bool compiled = true;
};

/// All that a variant may know of a step.
struct Problem {
  Sizes sizes;
  /// The operands' dtype.
  DType dtype = float32;
  /// The size of one partial result.
  int64_t value_bytes = 4;
  /// Other than `ieee` only for a float32 product.
  Precision precision = Precision::ieee;
  /// For a scan: whether only each line's last result is wanted, and whether neighbours in memory
  /// belong to different lines.
  bool totals_only = false;
  bool is_across = false;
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

  friend bool operator==(const Launch&, const Launch&) = default;
};

struct Schedule {
  std::vector<Launch> launches;
  int64_t workspace_bytes = 0;
  /// Amounts of work, such as rounds of groups and bytes moved, that the time should be roughly a
  /// sum of multiples of. A profile's selector fits the multiples. Always equally many.
  std::vector<double> effort;
  /// Whether a launch other than the last writes to the target.
  bool writes_early = false;
};

struct Variant {
  std::string name;
  /// The .cl file, relative to templates/.
  std::string file;
  bool for_cpu = false;
  /// Must include "vector_width". Released defaults never change: profiles may rely on them.
  std::vector<Parameter> parameters;
  /// Checked in order, after each parameter's range.
  std::vector<Constraint> constraints;
  std::function<Footprint(const Setting&)> footprint;
  std::function<Schedule(const Setting&)> schedule;
  /// The parameters to use without a profile, where they differ from the defaults: best first, and
  /// ending with some that any device can run. Invalid ones are passed over.
  std::function<std::vector<Parameters>(const DeviceInfo&, const Problem&)> untuned;
  /// What it needs of the device and the problem, whatever the parameters.
  std::vector<Constraint> requirements{};
  /// For a variant that relies on more than OpenCL promises: a .cl file that tries that out.
  /// Its kernel `probe` runs as one group of `probe_items`, each of which writes 1 if all is well.
  std::string probe{};
  /// Further macros for the kernel, which depend on the problem.
  std::function<Parameters(const Problem&)> macros{};
  /// See codegen::Style.
  int64_t factor_bytes = 0;
  /// Changes whenever the text of its kernels does. The registry fills it in.
  std::string fingerprint{};
};

}  // namespace tilewright::kernels
