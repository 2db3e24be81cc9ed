/// The kernel templates and their parameters.
#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <string>
#include <string_view>
#include <vector>

namespace tilewright {

/// Parameter values by name.
using Parameters = std::map<std::string, std::int64_t, std::less<>>;

/// One way to run a template: an algorithm and its parameters.
struct Candidate {
  std::string variant;
  Parameters parameters;

  friend bool operator==(const Candidate&, const Candidate&) = default;
};

/// "tiled group_m=8 group_n=16 ...".
std::string to_string(const Candidate& candidate);

/// How work-items read their operands: the values of `fetch_a` and `fetch_b`.
enum FetchPolicy : std::int64_t {
  fetch_from_local,
  fetch_from_global_strided,
  fetch_from_global_contiguous,
};

struct ParameterInfo {
  std::string name;
  std::string meaning;
  std::int64_t default_value = 0;
  std::int64_t minimum = 0;
  std::int64_t maximum = 0;
  /// The values that `tune` tries.
  std::vector<std::int64_t> searched;
};

struct VariantInfo {
  std::string name;
  std::vector<ParameterInfo> parameters;
};

struct TemplateInfo {
  /// Such as "gemm_nn".
  std::string name;
  /// The name shared with its close relatives, such as "gemm"; else its own name.
  std::string family;
  /// The names of the sizes that parameters are chosen by.
  std::vector<std::string> sizes;
  std::vector<VariantInfo> variants;
};

/// One call of `clEnqueueNDRangeKernel`.
struct LaunchInfo {
  std::string kernel;
  /// The global size, which is a multiple of the local size `group`.
  std::vector<std::size_t> items;
  std::vector<std::size_t> group;
  /// The names of the kernel's arguments, in order.
  std::vector<std::string> arguments;
};

/// How to build and launch a template's kernels.
struct TemplateChoice {
  std::string variant;
  Parameters parameters;
  /// "override", "untuned", or a profile and how it chose.
  std::string origin;
  /// For `clBuildProgram`: "-DGROUP_X=16 -DT=float".
  std::string options;
  /// The variant's files, one after another.
  std::string source;
  std::vector<LaunchInfo> launches;
  /// The scalars that the declaration computes.
  Parameters values;
  /// The size of each array that a launch takes, workspaces and local memory too.
  Parameters bytes;
};

/// Every built-in template.
std::vector<TemplateInfo> templates();

/// The earlier names of some templates and families, each with the present one.
std::map<std::string, std::string> template_aliases();

/// Fills in the parameters left out, and the template's first variant if none is named.
/// Throws ValueError that names the broken constraint. A device's limits are checked by
/// `Queue::set_override`.
Candidate make_candidate(std::string_view template_name, Candidate partial);

/// The same, from ISAAC's positional parameters.
Candidate make_positional_candidate(std::string_view template_name,
                                    const std::vector<std::int64_t>& values);

}  // namespace tilewright
