#include "support/log.hpp"

#include <algorithm>
#include <atomic>
#include <cstdio>
#include <mutex>
#include <set>

#include <tilewright/log.hpp>

#include "support/terminal.hpp"
#include "support/text.hpp"

namespace tilewright::support {
namespace {

constexpr size_t max_remembered_warnings = 4096;

std::atomic<bool>& log_switch() {
  static std::atomic<bool> enabled = [] {
    const std::string value = environment("TILEWRIGHT_LOG");
    return !value.empty() && value != "0";
  }();
  return enabled;
}

}  // namespace

bool logging() { return log_switch().load(std::memory_order_relaxed); }

void log(const std::string& message) {
  write_text(stderr, "tilewright: " + printable(message) + "\n");
}

void warn(const std::string& message) {
  static std::mutex mutex;
  // Never destroyed, since a static Array may warn while the process exits.
  static auto& printed = *new std::set<std::string>;
  const std::lock_guard lock(mutex);
  if (!printed.insert(fingerprint(message)).second) return;
  if (printed.size() > max_remembered_warnings) printed = {fingerprint(message)};
  // A message may quote a file, and still stays on one line.
  std::string line = "warning: " + message;
  std::ranges::replace(line, '\n', ' ');
  log(line);
}

}  // namespace tilewright::support

void tilewright::set_logging(bool enabled) { support::log_switch() = enabled; }
