// How a template declares itself. The runtime, the tuner, the profile reader and the bindings work
// from these declarations alone.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "kernel/exercise.hpp"
#include "kernel/variant.hpp"

namespace tilewright::kernels {

struct SizeInfo {
  std::string name;
  /// Whether it counts problems that have nothing to do with each other. Such a size may be left
  /// out where it is 1, and has no bearing on alignment.
  bool is_batch = false;
  /// Where it would be less than this, the work is another template's.
  int64_t min = 1;
};

/// How ISAAC, whose arrays are column-major, would name a template's work.
struct ColumnMajorTwin {
  /// Empty for the template itself.
  std::string name{};
  /// The sizes that trade places; none or two.
  std::vector<std::string> swapped{};
};

struct CoreDescription;
struct Declaration;

struct Template {
  std::string name;
  /// The name shared with its close relatives; else its own.
  std::string family;
  std::vector<SizeInfo> sizes;
  /// With no profile, later ones are tried first; those of a `declaration`, in order.
  std::vector<Variant> variants;
  /// The plain definition: a simple kernel with no parameters, named "reference". Variants are
  /// verified against it, and it runs where none of them can. A template with a `declaration`
  /// may have none, and then its name is empty.
  Variant reference;
  Exercise exercise;

  /// Names ISAAC's positional parameters, and throws ValueError if there are too few or too many.
  /// Without it, they are the first variant's parameters, in order.
  std::function<Candidate(const std::vector<int64_t>&)> from_positional{};
  ColumnMajorTwin column_major{};
  /// An earlier name for the family, which then also stands for it at the start of `name`.
  std::string former_family{};
  /// Which operands it takes transposed, in BLAS's terms, such as "nt"; empty if BLAS has no word.
  std::string transposes{};
  /// For a template that is bound by arithmetic rather than by memory: how much of it a call does.
  std::function<double(const Sizes&)> multiply_adds{};
  /// Whether its float32 calls have a `Precision`.
  bool has_precision = false;
  /// Changes whenever the text of one of its variants does. The registry fills it in.
  std::string fingerprint{};
  /// What a user's template was made from; null for one that is declared in C++.
  std::shared_ptr<const Declaration> declaration{};
  /// Optional: up to these sizes a step takes little longer than its launch, and the untuned choice
  /// is always the same. A tuning leaves them to it, so sizes that grow need no further kernel.
  Sizes steady_up_to{};
  /// The operation that described itself so (planner/family.hpp). Throws if none can have.
  std::function<std::shared_ptr<const expression::Core>(const CoreDescription&)> make_core{};
  /// Whether sizes that are given without a template's name are meant for other templates.
  bool needs_naming = false;
  /// Whether its steps differ so much that the exercise's winners would slow others. It is then
  /// tuned only if it is named or recorded.
  bool lacks_typical_use = false;
  /// Whether its exercise has no meaning for integers.
  bool needs_floats = false;

  TemplateInfo info() const;
  std::vector<std::string> size_names() const;
  /// Every size, in the declared order; 1 for those left out. Throws ValueError for an unknown one.
  Sizes all_sizes(const Sizes& given = {}) const;
  /// The names of the patterns that can occur at these sizes, or at any; one empty name if the
  /// template has no patterns.
  std::vector<std::string> pattern_names(const std::optional<Sizes>& at = std::nullopt) const;
  /// Null if there is no such pattern.
  const AccessPattern* find_pattern(std::string_view pattern_name) const;
  /// What the exercise poses at these sizes, in the first pattern that can occur there.
  Problem problem(const Sizes& given, DType dtype, Precision precision = Precision::ieee) const;

  /// The fingerprint of these candidates' variants alone, which is what a profile's entry records.
  std::string fingerprint_of(std::span<const Candidate> candidates) const;
  /// Whether an entry with these candidates and this record was tuned on other kernels.
  bool has_changed_since(const std::string& recorded, std::span<const Candidate> candidates) const;

  /// One of `variants`, or the reference. Throws ValueError.
  const Variant& variant(std::string_view variant_name) const;
  /// None if there is no such variant.
  std::span<const Parameter> parameters_of(std::string_view variant_name) const;
};

/// Whether timing the template's exercise says anything of a problem. For any other, only an entry
/// of its very formula answers.
inline bool is_like_exercise(const Problem& problem) { return problem.traits.empty(); }

/// A Template::reference, from a source that has the kernel `reference(KERNEL_PARAMETERS, ...)`.
/// It runs as at least `items` work-items, and its further arguments are `arguments`, as `index_t`.
/// Both are functions of the problem.
Variant reference_variant(std::string source, std::function<int64_t(const Problem&)> items,
                          std::function<std::vector<int64_t>(const Problem&)> arguments);

}  // namespace tilewright::kernels
