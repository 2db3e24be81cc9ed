#include "profile/library.hpp"

#include <algorithm>

#include <fmt/core.h>
#include <tilewright/error.hpp>

#include "core/identity.hpp"
#include "kernel/candidate.hpp"
#include "profile/reader.hpp"
#include "profile/shipped.hpp"
#include "support/environment.hpp"
#include "support/files.hpp"
#include "support/log.hpp"
#include "support/paths.hpp"
#include "support/text.hpp"

namespace tilewright::profile {
namespace {

namespace fs = std::filesystem;

Profiles read_folder(const fs::path& folder, const kernels::Registry& templates) {
  std::vector<fs::path> paths;
  std::error_code failed;
  for (fs::directory_iterator at(folder, failed), end; !failed && at != end; at.increment(failed)) {
    if (support::lower_case(at->path().extension().string()) == ".json")
      paths.push_back(at->path());
  }
  std::sort(paths.begin(), paths.end());
  Profiles profiles;
  for (const fs::path& path : paths) {
    try {
      if (fs::is_regular_file(path, failed))
        profiles.push_back(std::make_shared<Profile>(read_profile(path, templates)));
    } catch (const ProfileError& error) {
      support::warn(fmt::format("skipping the profile {}", error.what()));
    }
  }
  return profiles;
}

Profiles read_named(const fs::path& path, const kernels::Registry& templates) {
  std::error_code ignored;
  return fs::is_directory(path, ignored)
             ? read_folder(path, templates)
             : Profiles{std::make_shared<Profile>(read_profile(path, templates))};
}

void append(Profiles& to, const Profiles& more) { to.insert(to.end(), more.begin(), more.end()); }

std::vector<const Profile*> in_order(std::initializer_list<Profiles> layers) {
  std::vector<const Profile*> all;
  for (const Profiles& layer : layers) {
    for (const auto& profile : layer) all.push_back(profile.get());
  }
  return all;
}

}  // namespace

std::vector<std::optional<Candidate>> usable_candidates(const kernels::Template& tmpl,
                                                        const Entry& entry,
                                                        const core::DeviceInfo& device,
                                                        std::vector<std::string>& faults) {
  std::vector<std::optional<Candidate>> candidates;
  for (const Candidate& written : entry.candidates) {
    std::optional<std::string> fault;
    try {
      candidates.emplace_back(kernels::complete(tmpl, written));
      fault = kernels::find_fault(tmpl, *candidates.back(), device,
                                  tmpl.problem({}, entry.dtype, entry.precision));
    } catch (const ValueError& error) {
      candidates.emplace_back();
      fault = error.what();
    }
    if (!fault) continue;
    candidates.back().reset();
    faults.push_back(fmt::format("candidate {} of {} {}: {}", candidates.size() - 1, tmpl.name,
                                 name_of(entry.dtype), *fault));
  }
  return candidates;
}

Library::Library(core::DeviceInfo device, kernels::Registry templates)
    : device_(std::move(device)), templates_(std::move(templates)) {
  Profiles named;
  for (const std::string& path :
       support::split(support::environment("TILEWRIGHT_PROFILE"), support::path_list_separator())) {
    if (!path.empty()) append(named, read_named(support::to_path(path), templates_));
  }
  found_ = suitable(named);
  if (const fs::path folder = support::data_folder(); !folder.empty())
    append(found_, suitable(read_folder(folder, templates_)));
  note_formulas();
}

void Library::note_formulas() {
  for (const Profile* profile : in_order({loaded_, found_})) {
    for (const Entry& entry : profile->entries) {
      if (!entry.formula.empty()) formulas_.insert(entry.formula);
    }
  }
}

const kernels::Template& Library::add_template(kernels::Template declared) {
  const kernels::Template& added = templates_.add(std::move(declared));
  selectors_.clear();
  for (Layer* layer : {&loaded_, &found_}) {
    for (std::shared_ptr<const Profile>& profile : *layer) {
      if (profile->text_with_more.empty()) continue;
      try {
        profile = std::make_shared<Profile>(
            parse_profile(profile->text_with_more, profile->source, templates_));
      } catch (const ProfileError& error) {
        support::warn(fmt::format("skipping the entries of {} in {}", added.name, error.what()));
      }
    }
  }
  note_formulas();
  return added;
}

Library::Layer Library::suitable(const Layer& all) const {
  Layer layer = all;
  std::erase_if(layer, [&](const auto& each) { return !core::applies_to(each->device, device_); });
  std::stable_partition(layer.begin(), layer.end(),
                        [&](const auto& each) { return each->device == device_.identity; });
  return layer;
}

void Library::load(const fs::path& file_or_folder) {
  Profiles all = read_named(file_or_folder, templates_);
  append(all, loaded_);
  loaded_ = suitable(all);
  note_formulas();
}

void Library::load(Profile profile) {
  loaded_.insert(loaded_.begin(), std::make_shared<Profile>(std::move(profile)));
  loaded_ = suitable(loaded_);
  note_formulas();
}

std::vector<const Profile*> Library::profiles() const {
  return searching_ ? in_order({loaded_, found_, suitable(shipped_for(device_.identity))})
                    : in_order({loaded_});
}

const CandidateSelector& Library::selector_for(const Profile& profile, const Entry& entry) {
  if (const auto found = selectors_.find(&entry); found != selectors_.end()) return found->second;
  std::vector<std::string> faults;
  const kernels::Template& tmpl = templates_.at(entry.template_name);
  auto candidates = usable_candidates(tmpl, entry, device_, faults);
  for (const std::string& fault : faults)
    support::warn(fmt::format("{}: skipping {}", profile.source, fault));
  return selectors_.try_emplace(&entry, tmpl, entry, std::move(candidates), device_).first->second;
}

std::vector<Choice> Library::ask(const Profile& profile, const Entry& entry,
                                 const kernels::Problem& problem, size_t most) {
  const std::optional<size_t> winner = entry.winner_at(problem.sizes);
  const bool covered = entry.covers && entry.covers->contains(problem.sizes) &&
                       !(entry.uncovered && entry.uncovered->contains(problem.sizes));
  if (!winner && !covered) return {};

  const kernels::Template& tmpl = templates_.at(entry.template_name);
  const bool stale = tmpl.has_changed_since(entry.kernels, entry.candidates);
  const CandidateSelector& selector = selector_for(profile, entry);
  std::vector<size_t> order = selector.rank(problem.sizes);
  std::stable_partition(order.begin(), order.end(), [&](size_t index) { return winner == index; });
  std::vector<Choice> choices;
  for (const size_t index : order) {
    const bool won = winner == index;
    if (choices.size() == most || (!won && !covered)) break;
    // Partial results larger than the tuner's, as argmax has, may not fit.
    if (kernels::find_fault_at_sizes(tmpl, selector.candidate(index), device_, problem)) continue;
    choices.push_back(
        {selector.candidate(index), fmt::format("profile {} ({}{})", profile.source,
                                                won ? "tuned for this shape" : "predicted",
                                                stale ? "; tuned on older kernels" : "")});
  }
  return choices;
}

std::vector<Choice> Library::tuned(const kernels::Template& tmpl, const kernels::Problem& problem,
                                   Precision key, size_t most) {
  const std::vector<const Profile*> asked =
      searching_
          ? in_order({loaded_, found_,
                      suitable(shipped_for(device_.identity, tmpl.name, name_of(problem.dtype)))})
          : in_order({loaded_});
  std::vector<Choice> found;
  for (size_t at = 0; at < asked.size() && found.empty(); ++at) {
    const auto try_entry = [&](std::string_view pattern, std::string_view formula) {
      const Entry* entry = asked[at]->find_entry(tmpl.name, problem.dtype, key, pattern, formula);
      if (entry != nullptr && found.empty()) found = ask(*asked[at], *entry, problem, most);
    };
    if (!problem.formula.empty()) try_entry("", problem.formula);
    if (!kernels::is_like_exercise(problem)) continue;
    if (!problem.pattern.empty()) try_entry(problem.pattern, "");
    try_entry("", "");
  }
  return found;
}

Choice Library::choose_first(const kernels::Template& tmpl, const kernels::Problem& problem) {
  if (std::vector<Choice> best = tuned(tmpl, problem, problem.precision, 1); !best.empty())
    return std::move(best.front());
  if (problem.precision == Precision::ieee) {
    if (std::vector<Candidate> best = kernels::untuned(tmpl, device_, problem, 1); !best.empty())
      return {std::move(best.front()), "untuned"};
  }
  return choose(tmpl, problem).front();
}

std::vector<Choice> Library::choose(const kernels::Template& tmpl,
                                    const kernels::Problem& problem) {
  std::vector<Choice> choices = tuned(tmpl, problem, problem.precision, SIZE_MAX);
  std::vector<Choice> untuned;
  for (Candidate& candidate : kernels::untuned(tmpl, device_, problem))
    untuned.push_back({std::move(candidate), "untuned"});

  auto fallback = untuned.begin();
  if (choices.empty() && problem.precision != Precision::ieee) {
    // IEEE arithmetic meets every precision, but what makes use of a lower one is faster.
    kernels::Problem exact = problem;
    exact.precision = Precision::ieee;
    fallback = std::stable_partition(untuned.begin(), untuned.end(), [&](const Choice& choice) {
      return kernels::find_fault(tmpl, choice.candidate, device_, exact).has_value();
    });
    choices = tuned(tmpl, problem, Precision::ieee, SIZE_MAX);
  }
  choices.insert(choices.begin(), untuned.begin(), fallback);
  choices.insert(choices.end(), fallback, untuned.end());
  if (choices.empty() || !tmpl.reference.name.empty())
    choices.push_back({kernels::reference_candidate(tmpl, device_, problem), "untuned"});
  return choices;
}

}  // namespace tilewright::profile
