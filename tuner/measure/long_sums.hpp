// Verifies that a candidate's sums stay accurate when they are long. Random operands cannot show
// that, since their rounding errors cancel. Equal terms all round the same way, and their true sum
// is known without adding them.
#pragma once

#include <string>

#include "tuner/measure/operands.hpp"

namespace tilewright::tuner {

class LongSums {
 public:
  /// Every element of the inputs. Small enough for float16 to hold the sums.
  static constexpr double element = 0.01;

  LongSums(Context context, DType dtype)
      : dtype_(dtype), operands_(std::move(context), dtype, element) {}

  /// Launches a shape with few and long sums, which runs the same program as `like` does.
  /// Returns what is wrong; empty if nothing is, or if the template declares no long sum, or the
  /// dtype is no float.
  std::string verify(const Template& tmpl, const Sizes& like, const Launcher& launch);

 private:
  DType dtype_;
  Operands operands_;
};

}  // namespace tilewright::tuner
