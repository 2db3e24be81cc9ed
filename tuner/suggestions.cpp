#include "tuner/suggestions.hpp"

#include "profile/library.hpp"
#include "templates/candidate.hpp"

namespace tilewright::tuner {
namespace {

constexpr size_t untuned_per_shape = 4;

void suggest_winners(Search& search, const Task& task, const DeviceInfo& device,
                     profile::Entry entry) {
  // Read as this task's own, so that what does not carry over is left out.
  entry.template_name = task.owner->name;
  entry.dtype = task.dtype;
  std::vector<std::string> ignored;
  const auto candidates = profile::usable_candidates(entry, device, ignored);
  std::set<size_t> suggested;
  for (const profile::TunedShape& shape : entry.shapes) {
    if (candidates[shape.winner] && suggested.insert(shape.winner).second)
      search.suggest(*candidates[shape.winner], shape.sizes);
  }
}

/// Every shape's second choice comes before any third. The last resorts are not worth a look.
void suggest_untuned(Search& search, const Task& task, const DeviceInfo& device) {
  std::vector<std::vector<Candidate>> untuned;
  untuned.reserve(task.shapes.size());
  for (const Sizes& sizes : task.shapes)
    untuned.push_back(
        kernels::untuned(*task.owner, device, kernels::plain_problem(sizes, task.dtype)));
  for (size_t rank = 0; rank < untuned_per_shape; ++rank) {
    for (size_t shape = 0; shape < untuned.size(); ++shape) {
      const std::vector<Candidate>& choices = untuned[shape];
      if (2 * rank < choices.size() && choices[rank].variant == choices[0].variant)
        search.suggest(choices[rank], task.shapes[shape]);
    }
  }
}

}  // namespace

void suggest_starts(Search& search, const Task& task, const DeviceInfo& device,
                    const std::vector<const profile::Entry*>& entries) {
  const auto suggest_related = [&](bool same_dtype) {
    for (const profile::Entry* entry : entries) {
      const bool related =
          kernels::find_template(entry->template_name).family == task.owner->family;
      if (related && (entry->dtype == task.dtype) == same_dtype)
        suggest_winners(search, task, device, *entry);
    }
  };
  suggest_related(true);
  suggest_untuned(search, task, device);
  suggest_related(false);
}

}  // namespace tilewright::tuner
