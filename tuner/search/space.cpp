#include "tuner/search/space.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "kernel/candidate.hpp"

namespace tilewright::tuner {

using kernels::Parameter;
using kernels::Variant;

Space::Space(Task task, DeviceInfo device) : task_(std::move(task)), device_(std::move(device)) {
  const kernels::Problem problem = task_.problem();
  for (const bool suited : {true, false}) {
    for (const Variant& variant : task_.tmpl->variants) {
      if (kernels::suits(variant, device_) == suited &&
          !kernels::find_unmet_requirement(variant, device_, problem))
        variants_.push_back(variant.name);
    }
    if (!variants_.empty()) break;
  }
}

bool Space::is_valid(const Candidate& candidate) const {
  return !kernels::find_fault(*task_.tmpl, candidate, device_, task_.problem());
}

Candidate Space::sample(const std::string& variant, Random& random) const {
  Candidate candidate{variant, {}};
  for (const Parameter& parameter : task_.tmpl->variant(variant).parameters) {
    candidate.parameters[parameter.name] = parameter.searched[random() % parameter.searched.size()];
  }
  return candidate;
}

Candidate Space::mutate(Candidate parent, bool compiled, Random& random) const {
  std::vector<const Parameter*> movable;
  for (const Parameter& parameter : task_.tmpl->variant(parent.variant).parameters) {
    if (parameter.compiled == compiled && parameter.searched.size() > 1)
      movable.push_back(&parameter);
  }
  if (movable.empty()) return parent;
  for (uint64_t moves = 1 + random() % 3; moves > 0; --moves) {
    const Parameter& parameter = *movable[random() % movable.size()];
    const std::vector<int64_t>& values = parameter.searched;
    int64_t& value = parent.parameters[parameter.name];
    const int64_t place = std::lower_bound(values.begin(), values.end(), value) - values.begin();
    const int64_t stepped =
        std::clamp<int64_t>(random() % 2 == 0 ? place - 1 : place + 1, 0, std::ssize(values) - 1);
    value = values[random() % 4 == 0 ? random() % values.size() : stepped];
  }
  return parent;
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
