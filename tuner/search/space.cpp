#include "tuner/search/space.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "kernel/candidate.hpp"

namespace tilewright::tuner {

using kernels::Parameter;
using kernels::Variant;

namespace {

/// The chance of each further move in a mutation, and that of a move being to a neighbouring value.
constexpr double further_move_chance = 0.3;
constexpr double step_chance = 0.4;
/// How many moves in a row may bring a candidate no nearer to being valid.
constexpr int max_idle_moves = 400;

int64_t any_value(const Parameter& parameter, Random& random) {
  return parameter.searched[random() % parameter.searched.size()];
}

/// There must be several.
int64_t other_value(const std::vector<int64_t>& values, int64_t value, Random& random) {
  const size_t count = values.size();
  const size_t place =
      std::min<size_t>(std::ranges::lower_bound(values, value) - values.begin(), count - 1);
  if (uniform(random) >= step_chance) return values[(place + 1 + random() % (count - 1)) % count];
  const bool rises = place == 0 || (place + 1 < count && random() % 2 == 0);
  return values[rises ? place + 1 : place - 1];
}

}  // namespace

Space::Space(Task task, DeviceInfo device)
    : task_(std::move(task)), device_(std::move(device)), problem_(task_.problem()) {
  for (const bool suited : {true, false}) {
    for (const Variant& variant : task_.tmpl->variants) {
      if (kernels::suits(variant, device_) == suited &&
          !kernels::find_unmet_requirement(variant, device_, problem_))
        variants_.push_back(variant.name);
    }
    if (!variants_.empty()) break;
  }
}

bool Space::is_valid(const Candidate& candidate) const {
  return !kernels::find_fault(*task_.tmpl, candidate, device_, problem_);
}

Candidate Space::sample(const std::string& variant, Random& random) const {
  Candidate candidate{variant, {}};
  for (const Parameter& parameter : parameters(variant))
    candidate.parameters[parameter.name] = any_value(parameter, random);
  return candidate;
}

/// From the first check that fails on. They go in order, since one may rely on those before it.
size_t Space::checks_left(const Candidate& candidate, const Sizes& sizes) const {
  const auto& constraints = task_.tmpl->variant(candidate.variant).constraints;
  const kernels::Setting setting{candidate.parameters, device_, problem_};
  const auto broken = std::ranges::find_if_not(
      constraints, [&](const kernels::Constraint& each) { return each.holds(setting); });
  if (broken != constraints.end()) return 2 + (constraints.end() - broken);
  if (!is_valid(candidate)) return 2;
  return fits(candidate, sizes) ? 0 : 1;
}

std::optional<Candidate> Space::sample_valid(Candidate base, const Sizes& sizes, Random& random,
                                             int& effort) const {
  for (const Parameter& parameter : parameters(base.variant)) {
    if (parameter.compiled) base.parameters[parameter.name] = any_value(parameter, random);
  }
  size_t left = checks_left(base, sizes);
  --effort;
  for (int idle = 0; left > 0 && effort > 0 && idle < max_idle_moves; ++idle, --effort) {
    Candidate moved = mutate(base, true, random);
    const size_t now_left = checks_left(moved, sizes);
    if (now_left > left) continue;
    if (now_left < left) idle = 0;
    base = std::move(moved);
    left = now_left;
  }
  return left == 0 ? std::optional(std::move(base)) : std::nullopt;
}

Candidate Space::mutate(Candidate parent, bool compiled, Random& random) const {
  std::vector<const Parameter*> movable;
  for (const Parameter& parameter : parameters(parent.variant)) {
    if (parameter.compiled == compiled && parameter.searched.size() > 1)
      movable.push_back(&parameter);
  }
  for (bool moves = !movable.empty(); moves; moves = uniform(random) < further_move_chance) {
    const Parameter& parameter = *movable[random() % movable.size()];
    int64_t& value = parent.parameters[parameter.name];
    value = other_value(parameter.searched, value, random);
  }
  return parent;
}

double Space::combinations(const std::string& variant, bool compiled) const {
  double product = 1;
  for (const Parameter& parameter : parameters(variant)) {
    if (parameter.compiled == compiled) product *= static_cast<double>(parameter.searched.size());
  }
  return product;
}

size_t Space::launch_key(const Candidate& candidate, const Sizes& sizes) const {
  std::string text =
      fmt::format("{} at {}", program_key(candidate), format_sizes(*task_.tmpl, sizes));
  for (const kernels::Launch& launch :
       kernels::schedule(*task_.tmpl, candidate, device_, task_.problem(sizes)).launches) {
    text += fmt::format("; {} {} {}", launch.kernel, launch.groups, launch.group_size);
    for (const kernels::Argument& argument : launch.arguments)
      text += fmt::format(" {}", argument.value);
  }
  return std::hash<std::string>()(text);
}

}  // namespace tilewright::tuner
