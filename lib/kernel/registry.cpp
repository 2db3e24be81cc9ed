#include "kernel/registry.hpp"

#include <algorithm>

#include <fmt/format.h>
#include <tilewright/error.hpp>

#include "support/text.hpp"

namespace tilewright::kernels {
namespace {

/// Without comments and spacing, which do not change a kernel.
std::string bare_code(const Variant& variant) {
  std::string code;
  for (const std::string& line : support::split(variant.source, '\n')) {
    for (const char c : std::string_view(line).substr(0, line.find("//"))) {
      if (c != ' ' && c != '\\') code += c;
    }
  }
  return code;
}

void check(const Template& declared) {
  const auto require = [&](bool is_there, std::string_view part) {
    if (!is_there) throw ValueError(fmt::format("template '{}' lacks {}", declared.name, part));
  };
  const auto is_whole = [](const Variant& variant) {
    return !variant.name.empty() && !variant.source.empty() && variant.footprint &&
           variant.schedule;
  };
  const Exercise& exercise = declared.exercise;
  require(!declared.name.empty(), "a name");
  require(!declared.variants.empty(), "a variant");
  if (declared.declaration) return;
  require(std::ranges::all_of(declared.variants, is_whole),
          "the name, source, footprint or schedule of a variant");
  require(is_whole(declared.reference), "a reference");
  require(exercise.inputs && exercise.outputs && exercise.express && exercise.draw,
          "the inputs, outputs, expression or sizes of an exercise");
}

}  // namespace

const Template& Registry::add(Template declared) {
  check(declared);
  if (find(declared.name) != nullptr)
    throw ValueError(fmt::format("there is a template named '{}' already", declared.name));
  if (declared.family.empty()) declared.family = declared.name;
  std::string all_code;
  for (Variant& variant : declared.variants) {
    const std::string code = declared.declaration ? variant.fingerprint : bare_code(variant);
    if (!declared.declaration) variant.fingerprint = support::fingerprint(code);
    all_code += code;
  }
  declared.fingerprint = support::fingerprint(all_code);
  return *templates_.emplace_back(std::make_shared<const Template>(std::move(declared)));
}

const Template& Registry::at(std::string_view name) const {
  if (const Template* found = find(name)) return *found;
  std::vector<std::string_view> names;
  names.reserve(templates_.size());
  for (const auto& each : templates_) names.push_back(each->name);
  throw ValueError(
      fmt::format("unknown template '{}'; choose from {}", name, fmt::join(names, ", ")));
}

const Template* Registry::find(std::string_view name) const {
  const auto found = std::ranges::find(templates_, name, &Template::name);
  return found == templates_.end() ? nullptr : found->get();
}

std::vector<const Template*> Registry::all() const {
  std::vector<const Template*> list;
  list.reserve(templates_.size());
  for (const auto& each : templates_) list.push_back(each.get());
  return list;
}

}  // namespace tilewright::kernels
