// What a tuning prints at its end.
#pragma once

#include <span>
#include <string>

#include "tuner/campaign.hpp"

namespace tilewright::tuner {

struct Summary {
  std::string device;
  std::string profile;
  double seconds;
  std::span<const Result> results;
};

/// A table of speed before and after.
std::string text_report(const Summary& summary);
/// The same for every shape, with all the finalists' times and the reasons for rejections.
std::string json_report(const Summary& summary);

}  // namespace tilewright::tuner
