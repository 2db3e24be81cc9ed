#include "core/log.hpp"

#include <cstdio>
#include <mutex>
#include <set>

#include "core/text.hpp"

namespace tilewright::core {

bool logging() {
  static const bool enabled = [] {
    const std::string value = environment("TILEWRIGHT_LOG");
    return !value.empty() && value != "0";
  }();
  return enabled;
}

void log(const std::string& message) {
  std::fputs(("tilewright: " + message + "\n").c_str(), stderr);
}

void warn(const std::string& message) {
  static std::mutex mutex;
  // Never destroyed, since a static Array may warn while the process exits.
  static auto& printed = *new std::set<std::string>;
  const std::lock_guard lock(mutex);
  if (printed.insert(fingerprint(message)).second) log("warning: " + message);
}

}  // namespace tilewright::core
