// Verifies that a candidate's sums stay accurate when they are long. Random operands cannot show
// that, since their rounding errors cancel. Equal terms all round the same way, and their true sum
// is known without adding them.
#pragma once

#include <functional>
#include <string>

#include <tilewright/execution.hpp>

#include "tuner/search/task.hpp"

namespace tilewright::tuner {

class LongSums {
 public:
  /// Every element of both operands. Small enough for float16 to hold the sums.
  static constexpr double element = 0.01;

  LongSums(Context context, DType dtype) : context_(std::move(context)), dtype_(dtype) {}

  /// Calls `run` on a shape with few and long sums, which runs the same program as `like` does.
  /// Returns what is wrong; empty if nothing is, or if the template is no reduction or scan of
  /// floats.
  std::string verify(const Template& tmpl, const Sizes& like,
                     const std::function<void(const Statement&)>& run);

 private:
  void make_arrays();

  Context context_;
  DType dtype_;
  Array a_;
  Array b_;
  Array result_;
  /// `element`, as the dtype holds it; 0 until the arrays are made.
  double held_ = 0;
};

}  // namespace tilewright::tuner
