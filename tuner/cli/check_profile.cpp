// `tune check`: a profile is well formed, suits the device, and its kernels give right results.
#include <fmt/core.h>

#include "core/identity.hpp"
#include "profile/json.hpp"
#include "profile/library.hpp"
#include "profile/reader.hpp"
#include "support/terminal.hpp"
#include "tuner/cli/commands.hpp"
#include "tuner/workers/target_device.hpp"

namespace tilewright::tuner {

int check_profile(const Options& options, const WorkerCommand& worker) {
  const profile::Profile checked = profile::read_profile(options.file, options.templates);
  const TargetDevice target(options);
  const core::DeviceIdentity& own = target.info.identity;
  if (!core::applies_to(checked.device, target.info)) {
    throw Error(
        fmt::format("{} is well formed, but its kernels cannot be verified here: it is for {} {}, "
                    "and the device is {} {}",
                    options.file, checked.device.vendor, checked.device.architecture, own.vendor,
                    own.architecture));
  }

  WorkerPool pool = target.start_pool(worker);
  std::vector<std::string> faults;
  size_t count = 0;
  for (const profile::Entry& entry : checked.entries) {
    const Task task = task_of(entry, options.templates);
    for (const std::optional<Candidate>& candidate :
         profile::usable_candidates(*task.tmpl, entry, target.info, faults)) {
      ++count;
      if (!candidate) continue;
      pool.submit(request_for(task, Action::verify, {*candidate},
                              {ragged_shape(*task.tmpl), aligned_shape(*task.tmpl)}),
                  Need::builder);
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
