// The figures that all the reports share.
#pragma once

#include <span>

#include "tuner/run/tune_entry.hpp"

namespace tilewright::tuner {

/// One tuned shape.
struct ShapeRow {
  /// Indices into the task's shapes and the entry's candidates.
  size_t shape;
  size_t winner;
  /// In microseconds. `before` is 0 if the incumbent did not run.
  double before;
  double after;

  double gain() const { return before > 0 ? before / after : 1; }
};

std::vector<ShapeRow> rows_of(const EntryResult& result);

/// Whether the task's speeds can be told. A user's template does not say how much work it does.
bool has_known_work(const Task& task);
/// In GFLOP/s for a product, and otherwise in GB/s.
double speed(const Task& task, size_t shape, double microseconds);

/// The microseconds that a workload takes, with the calls that were not tuned; 0 if its calls are
/// unknown.
struct Totals {
  double before = 0;
  double after = 0;
};
Totals totals_of(std::span<const EntryResult> results);

/// Sentences on what made the timings less sure; none if nothing did.
std::vector<std::string> caveats_of(std::span<const EntryResult> results);

/// Three digits and a unit, such as "1.25 ms".
std::string format_time(double microseconds);
/// Likewise, such as "661 TFLOP/s" for 661309.4 and "FLOP/s".
std::string format_rate(double billions, std::string_view unit);
std::string format_speed(const Task& task, double speed);

}  // namespace tilewright::tuner
