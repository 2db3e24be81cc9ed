// What the declarations of the sort variants share. See passes.cl.
#pragma once

#include "kernel/template.hpp"
#include "templates/sort/operation.hpp"

namespace tilewright::kernels {

/// Builds the schedule of a sort that goes over its rows several times.
class PassSchedule {
 public:
  /// There are `needed` passes, or one more to make an even number of several.
  PassSchedule(const Problem& problem, int64_t needed);

  int64_t passes() const { return passes_; }
  /// A buffer for the launches' further arguments.
  Argument add_scratch(int64_t bytes);
  /// Adds a launch to a pass. Its arguments follow PASS_PARAMETERS.
  void add(int64_t pass, Launch launch);
  /// Schedule::effort is `effort`, after the numbers of launches and of elements moved.
  Schedule finish(std::vector<double> effort) &&;

 private:
  const Problem& problem_;
  int64_t passes_;
  std::vector<Argument> buffers_;
  Schedule schedule_;
};

/// The passes that sort runs of this length, and then merge them into one.
int64_t count_merge_passes(const Problem& problem, int64_t run);

Variant merge_sort();
Variant radix_sort();
Variant serial_merge_sort();
Variant serial_radix_sort();

}  // namespace tilewright::kernels
