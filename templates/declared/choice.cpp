#include "templates/declared/choice.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "templates/declared/launches.hpp"
#include "templates/declared/program.hpp"

namespace tilewright::kernels {
namespace {

LaunchInfo describe(const Launch& launch) {
  LaunchInfo info{launch.kernel, {}, {}, {}};
  for (const auto& [groups, group_size] : launch.axes) {
    info.items.push_back(groups * group_size);
    info.group.push_back(group_size);
  }
  return info;
}

}  // namespace

TemplateChoice describe_choice(const Declaration& declaration, const Candidate& candidate,
                               const DeviceInfo& device, const Problem& problem) {
  const auto& [name, parameters] = candidate;
  const auto found = std::ranges::find(declaration.variants, name, &DeclaredVariant::name);
  const auto& variant = found != declaration.variants.end() ? *found : *declaration.reference;
  const Setting setting{parameters, device, problem};
  for (const DeclaredArgument& argument : declaration.arguments) {
    if (argument.is_read() || argument.is_result()) shape_of(argument, problem.sizes);  // Or throw.
  }
  TemplateChoice choice{name, parameters, "", "", variant.source, {}, {}, {}};
  for (const auto& [macro, text] : macros_of(declaration, variant, setting))
    choice.options += fmt::format("{}-D{}={}", choice.options.empty() ? "" : " ", macro, text);

  const std::vector<Launch> launches = schedule_of(variant, setting).launches;
  for (size_t number = 0; number < launches.size(); ++number) {
    if (launches[number].groups == 0) continue;
    LaunchInfo& info = choice.launches.emplace_back(describe(launches[number]));
    for (const size_t at : variant.launches[number].arguments) {
      const DeclaredArgument& argument = declaration.arguments[at];
      info.arguments.push_back(argument.name);
      if (argument.value) choice.values[argument.name] = value_of(argument, setting);
      if (argument.kind != DeclaredArgument::scalar)
        choice.bytes[argument.name] = bytes_of(argument, setting);
    }
  }
  return choice;
}

}  // namespace tilewright::kernels
