// What a family of templates tells the planner about its operation.
#pragma once

#include <concepts>
#include <memory>
#include <optional>

#include "kernel/invocation.hpp"
#include "planner/draft.hpp"

namespace tilewright::planner {

using expression::Use;
using kernels::Match;

/// The planner's view of a core. Families get one from `make_core`.
class Matcher : public expression::Core {
 public:
  /// Names the draft's ports, lays the template's loops over their axes, and says which template
  /// runs it, on which problem.
  virtual Match match(Draft& draft) const = 0;

  /// Whether there is one result, every operand starts with that result's axes, and it is the same
  /// in whatever order or shape those are taken. The draft's ports then start with the axes that
  /// the result's reader has. If not, each port has the shape of its operand or result.
  virtual bool takes_any_order() const = 0;
  /// Whether an element of this operand is read before any result at its place is stored, and never
  /// after, so that a result may overwrite it.
  virtual bool works_in_place(size_t operand) const = 0;
  /// The operator, if all it does is to fold its one operand along the axes after the result's. It
  /// can then be a stage of a chain (planner/chains.hpp).
  virtual std::optional<expression::Op> plain_fold() const = 0;
  /// What Template::make_core makes it from again. With nothing, its steps are not recorded.
  virtual std::optional<kernels::CoreDescription> describe() const = 0;
};

/// A family's operation: a struct of its attributes, whose `==` is the plan's key. It has `match`,
/// and may have Matcher's other functions. By default every operand is `loaded`, and the rest is
/// false or nothing.
template <class Attributes>
concept FamilyOperation = std::equality_comparable<Attributes> &&
    requires(const Attributes& attributes, Draft& draft) {
  { attributes.match(draft) } -> std::same_as<Match>;
};

template <FamilyOperation Attributes>
class MatcherOf final : public Matcher {
 public:
  explicit MatcherOf(Attributes attributes) : attributes_(std::move(attributes)) {}

  Match match(Draft& draft) const override { return attributes_.match(draft); }

  bool equals(const Core& other) const override {
    const auto* same = dynamic_cast<const MatcherOf*>(&other);
    return same != nullptr && same->attributes_ == attributes_;
  }
  Use use_of([[maybe_unused]] size_t operand) const override {
    if constexpr (requires { attributes_.use_of(operand); }) return attributes_.use_of(operand);
    return Use::loaded;
  }
  bool takes_whole_buffers() const override {
    if constexpr (requires { attributes_.takes_whole_buffers(); })
      return attributes_.takes_whole_buffers();
    return false;
  }
  bool takes_any_order() const override {
    if constexpr (requires { attributes_.takes_any_order(); }) return attributes_.takes_any_order();
    return false;
  }
  bool works_in_place([[maybe_unused]] size_t operand) const override {
    if constexpr (requires { attributes_.works_in_place(operand); })
      return attributes_.works_in_place(operand);
    return false;
  }
  std::optional<expression::Op> plain_fold() const override {
    if constexpr (requires { attributes_.plain_fold(); }) return attributes_.plain_fold();
    return std::nullopt;
  }
  std::optional<kernels::CoreDescription> describe() const override {
    if constexpr (requires { attributes_.describe(); }) return attributes_.describe();
    return std::nullopt;
  }

 private:
  Attributes attributes_;
};

/// For Operation::core, or for `expression::make_results`.
template <FamilyOperation Attributes>
std::shared_ptr<const Matcher> make_core(Attributes attributes) {
  return std::make_shared<const MatcherOf<Attributes>>(std::move(attributes));
}

/// The operation must be of the kind `core`.
inline const Matcher& matcher_of(const expression::Operation& operation) {
  return static_cast<const Matcher&>(*operation.core);
}

}  // namespace tilewright::planner
