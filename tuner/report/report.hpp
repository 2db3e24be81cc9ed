// What a tuning reports at its end.
#pragma once

#include <span>
#include <string>

#include "tuner/run/tune_entry.hpp"

namespace tilewright::tuner {

struct Summary {
  const DeviceInfo& device;
  std::string profile;
  double seconds;
  /// Each has some tuned shapes.
  std::span<const EntryResult> results;
  Ceilings ceilings{};
};

/// A table of speed before and after.
std::string text_report(const Summary& summary);
/// The same for every shape, with all the finalists' times and the reasons for rejections.
std::string json_report(const Summary& summary);
/// One page, which has no script and loads nothing.
std::string html_report(const Summary& summary);
/// Every measurement, in version 1.0.0 of the T4 results format.
std::string t4_results(const DeviceInfo& device, const Journal& journal);

}  // namespace tilewright::tuner
