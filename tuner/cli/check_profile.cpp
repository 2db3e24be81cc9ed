// `tune check`: a profile is well formed, suits the device, and its kernels give right results.
#include <fmt/core.h>

#include "core/identity.hpp"
#include "profile/json.hpp"
#include "profile/library.hpp"
#include "profile/reader.hpp"
#include "support/paths.hpp"
#include "support/terminal.hpp"
#include "tuner/cli/commands.hpp"
#include "tuner/workers/target_device.hpp"

namespace tilewright::tuner {
namespace {

/// A user's template runs only on sizes that the user gave. A candidate that cannot run the small
/// shapes is checked on the entry's own, shrunk.
std::vector<Sizes> shapes_to_check(const Task& task, const profile::Entry& entry,
                                   const Candidate& candidate, const DeviceInfo& device) {
  const Template& tmpl = *task.tmpl;
  if (tmpl.exercise.draw && task.fits(candidate, ragged_shape(tmpl), device))
    return {ragged_shape(tmpl), aligned_shape(tmpl)};
  std::vector<Sizes> shapes = entry.covers ? tmpl.exercise.shapes : std::vector<Sizes>();
  for (const profile::TunedShape& shape : entry.shapes) {
    if (tmpl.exercise.draw || entry.candidates[shape.winner] == candidate)
      index_in(shapes, shrink(tmpl, shape.sizes));
  }
  std::erase_if(shapes, [&](const Sizes& sizes) { return !task.fits(candidate, sizes, device); });
  return shapes;
}

}  // namespace

int check_profile(const Options& options, const WorkerCommand& worker) {
  const profile::Profile checked =
      profile::read_profile(support::to_path(options.file), options.templates);
  const TargetDevice target(options);
  const core::DeviceIdentity& own = target.info.identity;
  if (!core::applies_to(checked.device, target.info)) {
    throw Error(
        fmt::format("{} is well formed, but its kernels cannot be verified here: it is for {} {}, "
                    "and the device is {} {}",
                    options.file, checked.device.vendor, checked.device.architecture, own.vendor,
                    own.architecture));
  }

  for (const Template* tmpl : options.selection.templates) {
    if (tmpl->declaration &&
        std::ranges::count(checked.entries, tmpl->name, &profile::Entry::template_name) == 0) {
      throw Error(fmt::format("{} has no entry that fits {}; tune it", options.file,
                              tmpl->declaration->text.origin));
    }
  }

  say_what_is_unread(checked, options.templates);
  WorkerPool pool = target.start_pool(worker);
  std::vector<std::string> faults;
  size_t count = 0;
  for (const profile::Entry& entry : checked.entries) {
    const Task task = task_of(entry, options.templates);
    for (const std::optional<Candidate>& candidate :
         profile::usable_candidates(*task.tmpl, entry, target.info, faults)) {
      ++count;
      if (!candidate) continue;
      const std::vector<Sizes> shapes = shapes_to_check(task, entry, *candidate, target.info);
      if (shapes.empty()) {
        faults.push_back(fmt::format("{}, {}: no shape is known that it can run", task.name(),
                                     to_string(*candidate)));
        continue;
      }
      pool.submit(request_for(task, Action::verify, {*candidate}, shapes), Need::builder);
    }
  }
  while (!pool.is_idle()) {
    const std::optional<Finished> finished = pool.advance();
    if (!finished || finished->reply.failure.empty()) continue;
    const Request& request = finished->request;
    faults.push_back(fmt::format("{}, {}: {}", request.task().name(),
                                 to_string(request.candidates.front()), finished->reply.failure));
  }

  if (options.prints_json) {
    support::print(profile::format_json({{"profile", options.file},
                                         {"device", target.info.name},
                                         {"candidates", count},
                                         {"faults", faults}},
                                        2));
  } else {
    for (const std::string& fault : faults) support::print(fault + "\n");
    support::print(fmt::format("{}: {} of {} candidates are right on {}\n", options.file,
                               count - faults.size(), count, target.info.name));
  }
  return faults.empty() ? 0 : 1;
}

}  // namespace tilewright::tuner
