// `TILEWRIGHT_RECORD`: the templates, dtypes and shapes that a program runs, and how often.
//
// The file is CSV, and a shape's calls are the sum of its rows. A row is appended whenever a count
// has doubled, and at exit, so a program that is killed has recorded at least half of its calls.
#pragma once

#include <atomic>
#include <string>

#include "kernel/template.hpp"

namespace tilewright::runtime {

/// The calls of one shape in this process.
class Tally {
 public:
  void count() {
    if (is_power_of_two(calls_.fetch_add(1, std::memory_order_relaxed) + 1)) write();
  }

 private:
  friend class Record;

  void write();

  /// Its row, up to the number of calls.
  const std::string* key_ = nullptr;
  std::atomic<int64_t> calls_ = 0;
  int64_t written_ = 0;
};

/// Lasts as long as the process. Null if nothing is to be recorded. A record that cannot be kept
/// is a warning.
Tally* tally_for(const kernels::Template& tmpl, const kernels::Problem& problem);

}  // namespace tilewright::runtime
