#include "kernel/template.hpp"

#include <algorithm>

#include <fmt/format.h>
#include <tilewright/error.hpp>

#include "support/text.hpp"

namespace tilewright::kernels {

TemplateInfo Template::info() const {
  TemplateInfo info{name, family, size_names(), {}};
  for (const Variant& each : variants)
    info.variants.push_back({each.name, {each.parameters.begin(), each.parameters.end()}});
  return info;
}

std::vector<std::string> Template::size_names() const {
  std::vector<std::string> names;
  names.reserve(sizes.size());
  for (const SizeInfo& size : sizes) names.push_back(size.name);
  return names;
}

Sizes Template::all_sizes(const Sizes& given) const {
  for (const core::Size& size : given) {
    if (std::ranges::find(sizes, size.name, &SizeInfo::name) != sizes.end()) continue;
    throw ValueError(fmt::format("{} has no size \"{}\"; it has {}", name, size.name,
                                 fmt::join(size_names(), ", ")));
  }
  Sizes all;
  for (const SizeInfo& size : sizes) all.set(size.name, given.value_or(size.name, 1));
  return all;
}

std::vector<std::string> Template::pattern_names(const std::optional<Sizes>& at) const {
  std::vector<std::string> names;
  for (const AccessPattern& pattern : exercise.patterns) {
    if (!at || !pattern.occurs_at || pattern.occurs_at(*at)) names.push_back(pattern.name);
  }
  if (names.empty()) names.emplace_back();
  return names;
}

const AccessPattern* Template::find_pattern(std::string_view pattern_name) const {
  const auto found = std::ranges::find(exercise.patterns, pattern_name, &AccessPattern::name);
  return found == exercise.patterns.end() ? nullptr : &*found;
}

Problem Template::problem(const Sizes& given, DType dtype, Precision precision) const {
  Problem posed{all_sizes(given), dtype, std::max<int64_t>(size_of(dtype), 4),
                has_precision && dtype == float32 ? precision : Precision::ieee};
  if (!exercise.patterns.empty()) posed.pattern = pattern_names(posed.sizes).front();
  return posed;
}

std::string Template::fingerprint_of(std::span<const Candidate> candidates) const {
  std::vector<std::string> used;
  for (const Variant& each : variants) {
    if (std::ranges::count(candidates, each.name, &Candidate::variant) > 0)
      used.push_back(declaration ? each.name + "=" + each.fingerprint : each.fingerprint);
  }
  if (!declaration) return support::fingerprint(fmt::to_string(fmt::join(used, "")));
  // By variant, so that entries can be joined where the declaration is not at hand.
  std::ranges::sort(used);
  return fmt::to_string(fmt::join(used, " "));
}

bool Template::has_changed_since(const std::string& recorded,
                                 std::span<const Candidate> candidates) const {
  return !recorded.empty() && recorded != fingerprint && recorded != fingerprint_of(candidates);
}

const Variant& Template::variant(std::string_view variant_name) const {
  if (variant_name == reference.name && !variant_name.empty()) return reference;
  const auto found = std::ranges::find(variants, variant_name, &Variant::name);
  if (found != variants.end()) return *found;
  std::vector<std::string_view> names;
  names.reserve(variants.size());
  for (const Variant& each : variants) names.push_back(each.name);
  throw ValueError(
      fmt::format("unknown variant '{}'; choose from {}", variant_name, fmt::join(names, ", ")));
}

std::span<const Parameter> Template::parameters_of(std::string_view variant_name) const {
  const auto found = std::ranges::find(variants, variant_name, &Variant::name);
  return found == variants.end() ? std::span<const Parameter>() : found->parameters;
}

Variant reference_variant(std::string source, std::function<int64_t(const Problem&)> items,
                          std::function<std::vector<int64_t>(const Problem&)> arguments) {
  const auto group_size = [](const Setting& s) {
    return std::min<int64_t>(s.device.max_group_size, 32);
  };
  Variant variant{.name = "reference", .source = std::move(source)};
  variant.footprint = [=](const Setting& s) { return Footprint{group_size(s)}; };
  variant.schedule = [=, items = std::move(items),
                      arguments = std::move(arguments)](const Setting& s) {
    return Schedule{{{"reference", ceil_div(items(s.problem), group_size(s)), group_size(s),
                      indices(arguments(s.problem))}}};
  };
  return variant;
}

}  // namespace tilewright::kernels
