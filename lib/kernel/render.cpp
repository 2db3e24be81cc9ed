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

/// An embedded file, with its #include lines replaced by the files that they name.
std::string expand(std::string_view path) {
  constexpr std::string_view directive = "\n#include \"";
  std::string_view text = support::embedded_text(support::kernel_files(), path);
  std::string result;
  for (size_t at = 0; (at = text.find(directive)) != std::string_view::npos;) {
    const size_t start = at + directive.size();
    const size_t end = text.find('"', start);
    result.append(text.substr(0, at + 1)).append(expand(text.substr(start, end - start)));
    text.remove_prefix(end + 1);
  }
  return result.append(text);
}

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

Problem problem_of(const planner::Step& step) {
  const bool with_position = step.reduction && step.reduction->finds_position;
  const auto bytes = static_cast<int64_t>(size_of(expression::working_dtype(step.value_dtype)));
  Problem problem = plain_problem(step.sizes, step.dtype, step.precision.value_or(Precision::ieee));
  problem.value_bytes = with_position ? 16 : bytes;
  problem.totals_only = step.scan == planner::Scan::last;
  if (step.scan != planner::Scan::none && step.sizes.m > 1 && step.sizes.n > 1) {
    const auto& strides = step.accesses[step.target].strides;
    problem.is_across =
        std::abs(strides[planner::row].back()) < std::abs(strides[planner::column].back());
  }
  return problem;
}

Program render(const planner::Step& step, const Candidate& candidate, const DeviceInfo& device) {
  const Template& owner = find_template(step.template_name);
  const Variant& variant = owner.variant(candidate.variant);
  const int64_t width = candidate.parameters.at("vector_width");
  const codegen::Fused fused =
      codegen::generate(step, {width, variant.for_cpu, variant.factor_bytes, device.quirks,
                               width > 1 && core::ptx_architecture(device) >= 90});

  std::string source =
      fmt::format("// {}, variant {}\n{}", owner.name, variant.name, fused.functors);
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
  const Problem problem = problem_of(step);
  if (variant.macros) {
    for (const auto& [name, value] : variant.macros(problem)) define(name, value);
  }
  std::string kernels = expand(variant.file);
  if (device.quirks.contains(core::Quirk::cuts_long_loops)) kernels = with_loop_checks(kernels);
  source += "\n" + fused.source + "\n" + kernels;

  Program program{std::move(source), schedule(owner, candidate, device, problem), fused.index_bytes,
                  fused.functors};
  for (Launch& launch : program.schedule.launches) {
    launch.arguments.insert(launch.arguments.begin(), fused.arguments.begin(),
                            fused.arguments.end());
  }
  return program;
}

std::string probe_source(const Variant& variant) { return expand(variant.probe); }

std::string kernel_fingerprint(std::span<const Variant> variants) {
  std::string code;
  for (const Variant& variant : variants) {
    for (const std::string& line : support::split(expand(variant.file), '\n')) {
      // Comments and spacing do not change a kernel.
      for (const char c : std::string_view(line).substr(0, line.find("//"))) {
        if (c != ' ' && c != '\\') code += c;
      }
    }
  }
  return support::fingerprint(code);
}

}  // namespace tilewright::kernels
