#include <algorithm>

#include <fmt/format.h>
#include <tilewright/error.hpp>

#include "kernel/render.hpp"
#include "support/text.hpp"
#include "templates/elementwise/elementwise.hpp"
#include "templates/gemm/gemm.hpp"
#include "templates/reduce/reduce.hpp"
#include "templates/scan/scan.hpp"

namespace tilewright::kernels {
namespace {

template <class Named>
const Named& find(const std::vector<Named>& list, std::string_view name, std::string_view what) {
  for (const Named& each : list) {
    if (each.name == name) return each;
  }
  std::vector<std::string_view> names;
  names.reserve(list.size());
  for (const Named& each : list) names.push_back(each.name);
  throw ValueError(
      fmt::format("unknown {} '{}'; choose from {}", what, name, fmt::join(names, ", ")));
}

std::vector<Template> declare_all() {
  std::vector<Template> all{
      elementwise_1d(), elementwise_2d(), reduce_1d(), reduce_2d_rows(), reduce_2d_cols(),
      gemm("nn"),       gemm("nt"),       gemm("tn"),  gemm("tt"),       scan_1d(),
  };
  for (Template& each : all) {
    each.fingerprint = kernel_fingerprint(each.variants);
    for (Variant& variant : each.variants) variant.fingerprint = kernel_fingerprint({&variant, 1});
  }
  return all;
}

}  // namespace

const std::vector<Template>& registry() {
  // Never destroyed: a static object may compute while the process exits.
  static const auto& all = *new std::vector<Template>(declare_all());
  return all;
}

const Template& find_template(std::string_view name) { return find(registry(), name, "template"); }

std::string Template::fingerprint_of(std::span<const Candidate> candidates) const {
  std::string used;
  for (const Variant& each : variants) {
    const auto uses = [&](const Candidate& candidate) { return candidate.variant == each.name; };
    if (std::any_of(candidates.begin(), candidates.end(), uses)) used += each.fingerprint;
  }
  return support::fingerprint(used);
}

bool Template::has_changed_since(const std::string& recorded,
                                 std::span<const Candidate> candidates) const {
  return !recorded.empty() && recorded != fingerprint && recorded != fingerprint_of(candidates);
}

const Variant& Template::variant(std::string_view variant_name) const {
  return find(variants, variant_name, "variant");
}

std::span<const Parameter> Template::parameters_of(std::string_view variant_name) const {
  for (const Variant& each : variants) {
    if (each.name == variant_name) return each.parameters;
  }
  return {};
}

}  // namespace tilewright::kernels
