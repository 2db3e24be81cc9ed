// `tune check` with no file: whether the device gives right results, as a report for a bug.
#include <map>
#include <set>

#include <fmt/format.h>

#include "driver/driver_table.hpp"
#include "profile/json.hpp"
#include "support/host.hpp"
#include "support/terminal.hpp"
#include "support/text.hpp"
#include "tuner/cli/commands.hpp"
#include "tuner/measure/check/dispatcher.hpp"
#include "tuner/measure/check/requests.hpp"
#include "tuner/measure/check/tolerance.hpp"
#include "tuner/workers/target_device.hpp"

namespace tilewright::tuner {
namespace {

using namespace device_check;

/// "float32 at 8, 16", for each dtype.
Texts operator_widths(const std::vector<Request>& requests) {
  std::map<DType, std::set<int64_t>> widths;
  for (const Request& request : requests) {
    if (checks_operators(request)) widths[request.dtype].insert(width_of(request));
  }
  Texts texts;
  for (const auto& [dtype, own] : widths)
    texts.push_back(fmt::format("{} at {}", name_of(dtype), fmt::join(own, ", ")));
  return texts;
}

/// The capabilities and workarounds that the driver gets.
Texts handling(const DeviceInfo& device) {
  Texts names;
  for (const driver::DriverNote& note : driver::driver_notes(device)) names.emplace_back(note.name);
  return names;
}

/// What the device says that it lacks, and so is not held to.
Texts allowances(const TargetDevice& target) {
  const FloatSupport support = float_support(target.device);
  Texts texts;
  if (!target.info.has_float64) texts.emplace_back("no float64");
  if (!support.keeps_subnormals) texts.emplace_back("float32 subnormals may be flushed");
  if (!support.has_exact_divide) texts.emplace_back("float32 division and sqrt are inexact");
  if (support.is_embedded) texts.emplace_back("the embedded profile's error bounds");
  return texts;
}

profile::Json report_on(const Options& options, const TargetDevice& target,
                        const std::vector<Request>& requests, const Findings& findings) {
  return {{"device", target.info.name},
          {"platform", target.device.platform().name()},
          {"driver", target.info.driver},
          {"kernels", kernel_source_fingerprint(options.templates)},
          {"handling", handling(target.info)},
          {"allowances", allowances(target)},
          {"widths", operator_widths(requests)},
          {"checks", findings.checks},
          {"skipped", findings.skipped},
          {"faults", findings.faults}};
}

std::string as_text(const profile::Json& report, const Findings& findings) {
  std::string text;
  for (const auto& [name, value] : report.items()) {
    if (value.is_number() || value.empty() || name == "faults") continue;
    const Texts parts = value.is_array() ? value.get<Texts>() : Texts{value.get<std::string>()};
    text += fmt::format("{:<12}{}\n", name, fmt::join(parts, "; "));
  }
  for (const std::string& fault : findings.faults) text += fmt::format("\n{}\n", fault);
  text += fmt::format("\n{} of {} checks failed", findings.faults.size(), findings.checks);
  if (findings.skipped > 0)
    text += fmt::format("; it stopped with {} still to run", findings.skipped);
  return text + "\n";
}

}  // namespace

int check_device(const Options& options, WorkerCommand worker) {
  TargetDevice target(options);
  // Nothing is timed, so a small host need keep no cores free.
  if (!options.jobs) target.jobs = std::max(target.jobs, std::min(support::share_of_cores(1), 2));
  const std::vector<Request> requests = list_requests(options, target.info);
  if (requests.empty()) throw UsageError("there is no check of these templates in these dtypes");
  worker.grace_seconds *= 2;  // A kernel of many operators is slow to compile.
  const Findings findings = run_requests(requests, target.start_workers(std::move(worker)));

  const profile::Json report = report_on(options, target, requests, findings);
  support::print(options.prints_json ? profile::format_json(report, 2) : as_text(report, findings));
  return findings.faults.empty() && findings.skipped == 0 ? 0 : 1;
}

}  // namespace tilewright::tuner
