#include "templates/declared/launches.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "core/element.hpp"
#include "kernel/candidate.hpp"

namespace tilewright::kernels {
namespace {

constexpr int64_t max_product = int64_t{1} << 56;

/// Multiplies `product` by the extent, which must be at least `least`, and returns the extent.
int64_t multiply(int64_t& product, const IntegerExpression& extent, const Setting& setting,
                 int64_t least) {
  const int64_t value = evaluate(extent, setting);
  if (value < least) extent.fail(fmt::format("is {}, and must be at least {}", value, least));
  if (value > max_product / std::max<int64_t>(product, 1))
    extent.fail(fmt::format("is {}, which is too large", value));
  product *= value;
  return value;
}

/// Counts only the extents that `counts`.
template <class Test>
Footprint footprint_of(const Declaration& declaration, const DeclaredVariant& variant,
                       const Setting& setting, const Test& counts) {
  Footprint most;
  for (const DeclaredLaunch& launch : variant.launches) {
    Footprint own;
    for (const IntegerExpression& extent : launch.group) {
      if (counts(extent)) multiply(own.group_size, extent, setting, 1);
    }
    for (const size_t at : launch.arguments) {
      const DeclaredArgument& argument = declaration.arguments[at];
      if (argument.kind == DeclaredArgument::local && std::ranges::all_of(argument.shape, counts))
        own.local_bytes += bytes_of(argument, setting);
    }
    most = {std::max(most.group_size, own.group_size), std::max(most.local_bytes, own.local_bytes)};
  }
  if (int64_t bytes = 1; variant.local_bytes && counts(*variant.local_bytes))
    most.local_bytes += multiply(bytes, *variant.local_bytes, setting, 0);
  return most;
}

}  // namespace

Variant rules_of(const Declaration& declaration, const DeclaredVariant& declared) {
  Variant variant{declared.name, ""};
  variant.parameters.assign(declared.parameters.begin(), declared.parameters.end());
  for (const DeclaredParameter& parameter : declared.parameters) {
    if (parameter.has_range) continue;
    variant.constraints.push_back(
        {fmt::format("{} must be one of {}", parameter.name, fmt::join(parameter.searched, ", ")),
         [parameter](const Setting& s) {
           return std::ranges::binary_search(parameter.searched, s[parameter.name]);
         }});
  }
  for (const DeclaredConstraint& each : declared.constraints) {
    if (declaration.depends_on_sizes(each.holds)) continue;
    variant.constraints.push_back(
        {each.reason, [holds = each.holds](const Setting& s) { return evaluate(holds, s) != 0; }});
  }
  return variant;
}

Footprint footprint_at_sizes(const Declaration& declaration, const DeclaredVariant& variant,
                             const Setting& setting) {
  return footprint_of(declaration, variant, setting, [](const IntegerExpression&) { return true; });
}

Footprint least_footprint(const Declaration& declaration, const DeclaredVariant& variant,
                          const Setting& setting) {
  // A constraint that names a size may be all that keeps an extent from being undefined.
  const auto names_a_size = [&](const DeclaredConstraint& constraint) {
    return declaration.depends_on_sizes(constraint.holds);
  };
  if (std::ranges::any_of(variant.constraints, names_a_size)) return {};
  return footprint_of(declaration, variant, setting, [&](const IntegerExpression& extent) {
    return !declaration.depends_on_sizes(extent);
  });
}

std::optional<std::string> find_fault_at_sizes(const Declaration& declaration,
                                               const DeclaredVariant& variant,
                                               const Setting& setting) {
  for (const auto& [holds, reason] : variant.constraints) {
    if (declaration.depends_on_sizes(holds) && evaluate(holds, setting) == 0) return reason;
  }
  return find_excess(footprint_at_sizes(declaration, variant, setting), setting.device);
}

Schedule schedule_of(const DeclaredVariant& variant, const Setting& setting) {
  Schedule schedule;
  for (const DeclaredLaunch& declared : variant.launches) {
    Launch& launch = schedule.launches.emplace_back(Launch{declared.kernel, 1, 1, {}});
    int64_t all_items = 1;
    for (size_t axis = 0; axis < declared.items.size(); ++axis) {
      const int64_t items = multiply(all_items, declared.items[axis], setting, 0);
      const int64_t group = multiply(launch.group_size, declared.group[axis], setting, 1);
      launch.axes.push_back({ceil_div(items, group), group});
      launch.groups *= launch.axes.back().groups;
    }
  }
  return schedule;
}

int64_t bytes_of(const DeclaredArgument& argument, const Setting& setting) {
  auto bytes = static_cast<int64_t>(size_of(argument.dtype_in(setting.problem.dtype)));
  for (const IntegerExpression& extent : argument.shape) multiply(bytes, extent, setting, 0);
  return bytes;
}

int64_t value_of(const DeclaredArgument& argument, const Setting& setting) {
  const DType dtype = argument.dtype_in(setting.problem.dtype);
  const int64_t value = evaluate(*argument.value, setting);
  if (is_integer(dtype) && !core::fits(value, dtype))
    argument.value->fail(fmt::format("is {}, which does not fit {}", value, name_of(dtype)));
  return value;
}

}  // namespace tilewright::kernels
