#include "tuner/search/suggestions.hpp"

#include "kernel/candidate.hpp"
#include "profile/library.hpp"

namespace tilewright::tuner {
namespace {

constexpr size_t untuned_per_shape = 4;

void suggest_winners(Search& search, const Task& task, const DeviceInfo& device,
                     profile::Entry entry) {
  // Read as this task's own, so that what does not carry over is left out.
  entry.template_name = task.tmpl->name;
  entry.dtype = task.dtype;
  entry.precision = task.precision;
  std::vector<std::string> ignored;
  const auto candidates = profile::usable_candidates(*task.tmpl, entry, device, ignored);
  std::set<size_t> suggested;
  for (const profile::TunedShape& shape : entry.shapes) {
    if (candidates[shape.winner] && suggested.insert(shape.winner).second)
      search.suggest(*candidates[shape.winner], shape.sizes);
  }
}

/// Each variant's choice of this rank, for each shape. The last resorts are not worth a look.
void suggest_untuned(Search& search, const Task& task, const DeviceInfo& device, size_t rank) {
  for (const Sizes& sizes : task.shapes) {
    const std::vector<Candidate> all = kernels::untuned(*task.tmpl, device, task.problem(sizes));
    for (const std::string& variant : search.space().variants()) {
      std::vector<Candidate> own = all;
      std::erase_if(own, [&](const Candidate& each) { return each.variant != variant; });
      if (2 * rank < own.size()) search.suggest(own[rank], sizes);
    }
  }
}

}  // namespace

void suggest_starts(Search& search, const Task& task, const DeviceInfo& device,
                    const std::vector<const profile::Entry*>& entries) {
  const auto suggest_related = [&](bool same_arithmetic) {
    for (const profile::Entry* entry : entries) {
      if ((entry->dtype == task.dtype && entry->precision == task.precision) == same_arithmetic)
        suggest_winners(search, task, device, *entry);
    }
  };
  suggest_untuned(search, task, device, 0);
  suggest_related(true);
  for (size_t rank = 1; rank < untuned_per_shape; ++rank)
    suggest_untuned(search, task, device, rank);
  suggest_related(false);
}

}  // namespace tilewright::tuner
