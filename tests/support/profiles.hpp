// Profiles as text.
#pragma once

#include <string>

#include "core/device_info.hpp"

namespace tilewright::test {

inline std::string profile_text(const core::DeviceIdentity& device, const std::string& entries) {
  return R"({"format": 1, "device": {"vendor": ")" + device.vendor + R"(", "architecture": ")" +
         device.architecture + R"(", "name": ")" + device.name + "\"},\n\"entries\": [" + entries +
         "]}\n";
}

/// An entry that covers all sizes with one candidate, whose parameters are as in `"fill": 3`.
inline std::string entry_text(const std::string& template_name, const std::string& variant,
                              const std::string& parameters) {
  return R"({"template": ")" + template_name + R"(", "dtype": "float32", "covers": {},
    "candidates": [{"variant": ")" +
         variant + R"(", "parameters": {)" + parameters + R"(}}], "shapes": []})";
}

/// A profile for elementwise_1d that can be told from others by the `fill` that it chooses.
inline std::string marked_profile(const core::DeviceIdentity& device, int fill) {
  return profile_text(
      device, entry_text("elementwise_1d", "contiguous", R"("fill": )" + std::to_string(fill)));
}

/// `text` with the first `from` replaced. Throws if there is none.
inline std::string replaced(std::string text, const std::string& from, const std::string& to) {
  return text.replace(text.find(from), from.size(), to);
}

}  // namespace tilewright::test
