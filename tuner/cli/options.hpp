// The command line.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include <tilewright/device.hpp>
#include <tilewright/error.hpp>

#include "kernel/declaration.hpp"
#include "templates/builtin.hpp"
#include "tuner/search/task.hpp"

namespace tilewright::tuner {

/// The command line is wrong.
struct UsageError : Error {
  using Error::Error;
};

enum class Command { tune, devices, show, check, explain, merge, compile, create, help, worker };

/// What the flags pick. A list is empty if its flag was not given.
struct Filter {
  /// In the terms that the user gives templates and shapes in.
  std::vector<const Template*> templates;
  std::vector<DType> dtypes;
  std::vector<Precision> precisions;
  bool by_columns = false;
  std::vector<std::string> patterns;

  /// A template that has no patterns passes only if the flag was not given.
  bool lets_through(const std::string& pattern) const {
    return patterns.empty() || contains(patterns, pattern);
  }

  /// From those terms to the profile's.
  const Template* row_major(const Template& tmpl, const Registry& known) const;
  Sizes row_major(const Template& tmpl, Sizes sizes) const;
};

struct Options {
  /// All that the program knows. Tasks and filters point to these.
  Registry templates;
  Command command = Command::tune;
  /// What `show` and `check` read, what tuning, `merge` and `compile` write, or what `new` makes.
  std::string file;
  /// What `merge` reads.
  std::vector<std::string> inputs;
  std::vector<std::string> workloads;
  /// Where to write the HTML page and the T4 results; empty for nowhere.
  std::string report;
  std::string t4;
  std::string device;
  Filter selection;
  /// In row-major terms, each with the shapes that were asked for, if any. None with a workload.
  std::vector<Task> tasks;
  double budget = 300;
  std::optional<int> jobs;
  uint64_t seed = 0;
  bool prints_json = false;
  /// Whether the profiles that look-up finds give no incumbents.
  bool is_fresh = false;
  /// Whether a check of the device takes in every dtype and vector width.
  bool checks_all = false;
  /// For `compile`: its arguments, and in a process that it has started, which of the `jobs` that
  /// is.
  std::vector<std::string> arguments;
  std::optional<int> job;

  Device find_device() const {
    return device.empty() ? default_device() : tilewright::find_device(device);
  }
};

/// What must be known of the arguments before the user's templates are.
struct Preamble {
  /// The declarations that `--template` names.
  std::vector<std::string> files;
  /// Whether it is a tuning that ranks may share.
  bool uses_mpi = false;
  /// A recording may hold further declarations.
  std::vector<std::string> workloads{};
};
/// Throws UsageError.
Preamble parse_preamble(const std::vector<std::string>& arguments, const Registry& templates);

/// Those of the preamble's files.
using Declarations = std::vector<kernels::DeclarationText>;

/// The arguments after the program's name. Throws UsageError.
Options parse_options(const std::vector<std::string>& arguments,
                      const Registry& templates = kernels::builtin_templates(),
                      const Declarations& declarations = {});

/// Equal for two command lines that ask for the same tuning, on whichever device.
std::string purpose_of(const Options& options);

std::string help_text(const Registry& templates);

}  // namespace tilewright::tuner
