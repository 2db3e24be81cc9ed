// All the profiles that apply to a device, and the order in which they are asked.
#pragma once

#include <filesystem>
#include <map>
#include <memory>
#include <set>
#include <string>
#include <vector>

#include "profile/profile.hpp"
#include "profile/selector.hpp"
#include "templates/builtin.hpp"

namespace tilewright::profile {

struct Choice {
  /// Complete, and valid for the device and the problem.
  Candidate candidate;
  std::string origin;
};

/// Not safe from two threads.
class Library {
 public:
  /// Finds the profiles in `TILEWRIGHT_PROFILE`, in the user's folder, and in the library itself.
  /// Throws ProfileError for a broken file that the variable names.
  explicit Library(core::DeviceInfo device,
                   kernels::Registry templates = kernels::builtin_templates());

  const kernels::Registry& templates() const { return templates_; }
  /// Adds a template, and reads the entries for it that the profiles have. Throws ValueError.
  const kernels::Template& add_template(kernels::Template declared);

  /// Put these ahead of all others. A broken file in a folder is only a warning.
  void load(const std::filesystem::path& file_or_folder);
  void load(Profile profile);
  /// Whether the profiles that were found count, or only those that were loaded.
  void search(bool enabled) { searching_ = enabled; }

  /// Those that some entry is for.
  const std::set<std::string>& formulas() const { return formulas_; }

  /// What to try, in order: the choices of the first entry that covers the sizes, then the untuned
  /// ones, then the reference. Within a profile, the entry of the problem's formula is asked first,
  /// and then that of its pattern. Throws ValueError if there is nothing.
  std::vector<Choice> choose(const kernels::Template& tmpl, const kernels::Problem& problem);
  /// The first of those, which is much quicker to find.
  Choice choose_first(const kernels::Template& tmpl, const kernels::Problem& problem);

  /// The profiles in the order in which they are asked.
  std::vector<const Profile*> profiles() const;

 private:
  /// The profiles of one place that suit the device; those of the very device first.
  using Layer = std::vector<std::shared_ptr<const Profile>>;

  Layer suitable(const Layer& all) const;
  void note_formulas();
  const CandidateSelector& selector_for(const Profile& profile, const Entry& entry);
  /// These two give at most `most` choices, best first.
  std::vector<Choice> ask(const Profile& profile, const Entry& entry,
                          const kernels::Problem& problem, size_t most);
  std::vector<Choice> tuned(const kernels::Template& tmpl, const kernels::Problem& problem,
                            Precision key, size_t most);

  core::DeviceInfo device_;
  kernels::Registry templates_;
  Layer loaded_;
  Layer found_;
  bool searching_ = true;
  std::set<std::string> formulas_;
  std::map<const Entry*, CandidateSelector> selectors_;
};

/// The entry's candidates, completed. Where one is unknown or cannot run on the device there is
/// nothing, and a reason in `faults`.
std::vector<std::optional<Candidate>> usable_candidates(const kernels::Template& tmpl,
                                                        const Entry& entry,
                                                        const core::DeviceInfo& device,
                                                        std::vector<std::string>& faults);

}  // namespace tilewright::profile
