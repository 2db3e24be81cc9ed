#include "kernel/render.hpp"

#include <cstring>

#include <fmt/core.h>

#include "codegen/fused.hpp"
#include "driver/driver_table.hpp"
#include "kernel/candidate.hpp"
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

std::string device_macros(const DeviceInfo& device) {
  std::string text = fmt::format(
      "#define IS_CPU {:d}\n#define HAS_FMA {:d}\n#define PTX_ARCHITECTURE {}\n"
      "#define GROUPS_SHARE_RESULTS {:d}\n",
      device.is_cpu, device.has_fma, core::ptx_architecture(device), device.groups_share_results);
  for (const core::Quirk quirk : device.quirks)
    text += fmt::format("#define {} 1\n", support::upper_case(driver::name_of(quirk)));
  return text;
}

Program render(const Template& tmpl, const Invocation& invocation, const Candidate& candidate,
               const DeviceInfo& device) {
  const Variant& variant = tmpl.variant(candidate.variant);
  if (variant.render)
    return variant.render(invocation, {candidate.parameters, device, invocation.problem});
  const int64_t width =
      candidate.parameters.contains("vector_width") ? candidate.parameters.at("vector_width") : 1;
  const codegen::Fused fused =
      codegen::generate(invocation.ports, invocation.holes,
                        {width, variant.for_cpu, variant.reads_memory, variant.copy_bytes,
                         device.quirks, width > 1 && core::ptx_architecture(device) >= 90});

  std::string source =
      fmt::format("// {}, variant {}\n{}", tmpl.name, variant.name, fused.functors);
  const auto define = [&](std::string_view name, int64_t value) {
    source += fmt::format("#define {} {}\n", name, value);
  };
  source += device_macros(device);
  for (const Parameter& parameter : variant.parameters) {
    if (parameter.compiled)
      define(support::upper_case(parameter.name), candidate.parameters.at(parameter.name));
  }
  const Problem& problem = invocation.problem;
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
