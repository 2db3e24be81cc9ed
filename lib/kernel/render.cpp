#include "kernel/render.hpp"

#include <cstring>

#include <fmt/core.h>
#include <tilewright/error.hpp>

#include "codegen/fused.hpp"
#include "driver/driver_table.hpp"
#include "expression/elementwise.hpp"
#include "kernel/candidate.hpp"
#include "support/embedded.hpp"
#include "support/text.hpp"

namespace tilewright::kernels {
namespace {

/// The kernels in `text`, each with a call of `check_loops` wherever it ends.
std::string with_loop_checks(std::string text) {
  for (size_t at = 0; (at = text.find("\nKERNEL ", at + 1)) != std::string::npos;) {
    const auto end = [&] { return text.find("\n}\n", at); };
    text.insert(end(), "\n  return;");
    for (size_t exit = 0; (exit = text.find("return;", at)) < end();)
      text.insert(exit + std::strlen("return"), " check_loops(fault)");
  }
  return text;
}

}  // namespace

Problem problem_of(const Template& tmpl, const planner::Step& step) {
  const bool with_position = step.reduction && step.reduction->finds_position;
  const auto bytes = static_cast<int64_t>(size_of(expression::working_dtype(step.value_dtype)));
  Sizes sizes;
  for (const auto& size : tmpl.sizes)
    sizes.set(size.name, size.name == "M"   ? step.sizes.m
                         : size.name == "N" ? step.sizes.n
                         : size.name == "K" ? step.sizes.k
                                            : step.sizes.batch);
  Problem problem = tmpl.problem(sizes, step.dtype, step.precision.value_or(Precision::ieee));
  problem.value_bytes = with_position ? 16 : bytes;
  if (step.scan == planner::Scan::last) problem.traits["totals_only"] = 1;
  if (step.scan != planner::Scan::none && step.sizes.m > 1) {
    problem.traits["rows"] = step.sizes.m;
    const auto& strides = step.accesses[step.target].strides;
    problem.traits["is_across"] = step.sizes.n > 1 && std::abs(strides[planner::row].back()) <
                                                          std::abs(strides[planner::column].back());
  }
  return problem;
}

Program render(const Template& tmpl, const planner::Step& step, const Candidate& candidate,
               const DeviceInfo& device) {
  const Variant& variant = tmpl.variant(candidate.variant);
  const int64_t width =
      candidate.parameters.contains("vector_width") ? candidate.parameters.at("vector_width") : 1;
  const codegen::Fused fused =
      codegen::generate(step, {width, variant.for_cpu, variant.factor_bytes, device.quirks,
                               width > 1 && core::ptx_architecture(device) >= 90});

  std::string source =
      fmt::format("// {}, variant {}\n{}", tmpl.name, variant.name, fused.functors);
  const auto define = [&](std::string_view name, int64_t value) {
    source += fmt::format("#define {} {}\n", name, value);
  };
  define("IS_CPU", device.is_cpu);
  define("HAS_FMA", device.has_fma);
  define("PTX_ARCHITECTURE", core::ptx_architecture(device));
  define("GROUPS_SHARE_RESULTS", device.groups_share_results);
  for (const core::Quirk quirk : device.quirks)
    define(support::upper_case(driver::name_of(quirk)), 1);
  for (const Parameter& parameter : variant.parameters) {
    if (parameter.compiled)
      define(support::upper_case(parameter.name), candidate.parameters.at(parameter.name));
  }
  const Problem problem = problem_of(tmpl, step);
  if (variant.macros) {
    for (const auto& [name, value] : variant.macros(problem)) define(name, value);
  }
  std::string kernels = variant.source;
  if (device.quirks.contains(core::Quirk::cuts_long_loops)) kernels = with_loop_checks(kernels);
  source += "\n" + fused.source + "\n" + kernels;

  Program program{std::move(source), schedule(tmpl, candidate, device, problem), fused.index_bytes,
                  fused.functors};
  for (Launch& launch : program.schedule.launches) {
    launch.arguments.insert(launch.arguments.begin(), fused.arguments.begin(),
                            fused.arguments.end());
  }
  return program;
}

}  // namespace tilewright::kernels
