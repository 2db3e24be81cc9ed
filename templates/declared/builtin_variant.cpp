#include "templates/declared/builtin_variant.hpp"

#include <algorithm>

#include "support/embedded.hpp"
#include "templates/common/source.hpp"
#include "templates/declared/launches.hpp"

namespace tilewright::kernels {
namespace {

Declaration read_embedded(const std::string& path) {
  const std::string folder = path.substr(0, path.rfind('/') + 1);
  return parse_declaration(path, std::string(support::embedded_text(support::kernel_files(), path)),
                           [&](const std::string& name) { return kernel_source(folder + name); });
}

Schedule schedule_with_arguments(const Declaration& declaration, const Setting& setting) {
  const DeclaredVariant& variant = declaration.variants.front();
  Schedule schedule = schedule_of(variant, setting);
  for (size_t number = 0; number < schedule.launches.size(); ++number) {
    std::vector<Argument>& arguments = schedule.launches[number].arguments;
    for (const size_t at : variant.launches[number].arguments) {
      const DeclaredArgument& argument = declaration.arguments[at];
      if (argument.value) arguments.push_back({Argument::index, value_of(argument, setting)});
      if (argument.kind != DeclaredArgument::workspace) continue;
      schedule.workspace_bytes = bytes_of(argument, setting);
      arguments.push_back({Argument::workspace, schedule.workspace_bytes > 0});
    }
  }
  std::erase_if(schedule.launches, [](const Launch& launch) { return launch.groups == 0; });
  return schedule;
}

}  // namespace

Variant builtin_variant(const std::string& path,
                        const std::function<Sizes(const Problem&)>& sizes_of) {
  const auto declaration = std::make_shared<const Declaration>(read_embedded(path));
  Variant variant = rules_of(*declaration, declaration->variants.front());
  variant.source = declaration->text.files.begin()->second;
  variant.footprint = [=](const Setting& s) {
    return footprint_at_sizes(*declaration, declaration->variants.front(),
                              {s.parameters, s.device, {sizes_of(s.problem)}});
  };
  variant.schedule = [=](const Setting& s) {
    return schedule_with_arguments(*declaration, {s.parameters, s.device, {sizes_of(s.problem)}});
  };
  return variant;
}

}  // namespace tilewright::kernels
