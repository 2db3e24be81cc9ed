// Templates, and the registry of them all.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "kernel/exercise.hpp"
#include "kernel/variant.hpp"

namespace tilewright::kernels {

struct Template {
  std::string name;
  std::string family;
  /// Which of Sizes it uses.
  std::vector<std::string> sizes;
  std::vector<Variant> variants;
  /// Names ISAAC's positional parameters. Throws ValueError if there are too few or too many.
  std::function<Candidate(const std::vector<int64_t>&)> from_positional;
  Exercise exercise;
  /// The template that does this one's work on column-major arrays, with M and N swapped.
  std::string column_major_twin;
  /// Whether timing the exercise says anything of this problem. Profiles answer for no other.
  std::function<bool(const Problem&)> is_tunable = [](const Problem&) { return true; };
  /// Changes whenever the text of one of its kernels does. The registry fills it in.
  std::string fingerprint{};

  /// The same for the variants of these candidates alone, which is what a profile's entry records.
  std::string fingerprint_of(std::span<const Candidate> candidates) const;
  /// Whether an entry with these candidates and this record was tuned on other kernels.
  bool has_changed_since(const std::string& recorded, std::span<const Candidate> candidates) const;

  /// Throws ValueError.
  const Variant& variant(std::string_view variant_name) const;
  /// None if there is no such variant.
  std::span<const Parameter> parameters_of(std::string_view variant_name) const;
};

const std::vector<Template>& registry();
/// Throws ValueError.
const Template& find_template(std::string_view name);

}  // namespace tilewright::kernels
