#include "kernel/declaration.hpp"

#include <algorithm>
#include <array>

#include <fmt/core.h>

namespace tilewright::kernels {
namespace {

struct DeviceProperty {
  std::string_view name;
  int64_t (*of)(const DeviceInfo&);
};

constexpr std::array<DeviceProperty, 4> device_properties{{
    {"device.max_group_size", [](const DeviceInfo& device) { return device.max_group_size; }},
    {"device.local_bytes", [](const DeviceInfo& device) { return device.local_memory; }},
    {"device.compute_units", [](const DeviceInfo& device) { return device.compute_units; }},
    {"device.is_cpu", [](const DeviceInfo& device) -> int64_t { return device.is_cpu ? 1 : 0; }},
}};

}  // namespace

std::vector<std::string> device_property_names() {
  std::vector<std::string> names;
  names.reserve(device_properties.size());
  for (const DeviceProperty& property : device_properties) names.emplace_back(property.name);
  return names;
}

bool Declaration::depends_on_sizes(const IntegerExpression& expression) const {
  const std::vector<std::string>& names = expression.names();
  return std::ranges::find_first_of(names, sizes) != names.end();
}

int64_t evaluate(const IntegerExpression& expression, const Sizes& sizes) {
  return expression.evaluate([&](const std::string& name) { return sizes[name]; });
}

int64_t evaluate(const IntegerExpression& expression, const Setting& setting) {
  return expression.evaluate([&](const std::string& name) {
    if (const auto found = setting.parameters.find(name); found != setting.parameters.end())
      return found->second;
    const auto* property = std::ranges::find(device_properties, name, &DeviceProperty::name);
    return property != device_properties.end() ? property->of(setting.device)
                                               : setting.problem.sizes[name];
  });
}

Shape shape_of(const DeclaredArgument& argument, const Sizes& sizes) {
  Shape shape;
  double count = 1;
  for (const IntegerExpression& extent : argument.shape) {
    shape.push_back(evaluate(extent, sizes));
    count *= static_cast<double>(shape.back());
    if (count >= 1 && count <= max_integer) continue;
    extent.fail(fmt::format("is {} with {}, which makes {} {}", shape.back(), to_string(sizes),
                            argument.name, count < 1 ? "empty" : "too large"));
  }
  return shape;
}

}  // namespace tilewright::kernels
