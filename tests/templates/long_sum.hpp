// Long sums of nearly equal terms. Added one after another, such terms all round the same way, and
// the error grows with their number.
#pragma once

#include "tests/templates/guarded.hpp"

namespace tilewright::test {

/// `lines` sums of `length` terms each. They run down the columns if `down`.
class LongSums {
 public:
  LongSums(const Context& context, DType dtype, int64_t lines, int64_t length, bool down);

  /// A vector if there is one line.
  const Array& terms() const { return terms_; }
  int64_t axis() const { return down_ ? 0 : -1; }

  /// Whether `found` is each line's sum times `scale`, as `long double` has it. float32 must be
  /// within 1e-5 of it, relatively, and float64 within as many units of its last place.
  AssertionResult are_totals(const Array& found, double scale = 1) const;
  AssertionResult are_running_sums(const Array& found) const;

 private:
  AssertionResult compare(const Array& found, bool running, double scale) const;

  int64_t lines_;
  int64_t length_;
  bool down_;
  Array terms_;
  Values values_;
};

/// Runs a candidate of a reduction or of the scan on long sums, and checks them.
AssertionResult sums_accurately(const Context& context, const std::string& template_name,
                                const Candidate& candidate, DType dtype = float32);

}  // namespace tilewright::test
