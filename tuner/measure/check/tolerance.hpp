// Which results OpenCL allows a device to give.
#pragma once

#include <optional>

#include <tilewright/device.hpp>
#include <tilewright/scalar.hpp>

#include "tuner/measure/check/operation.hpp"

namespace tilewright::tuner::device_check {

/// What a device promises of float32, in which the 16-bit floats are computed too.
struct FloatSupport {
  bool keeps_subnormals = true;
  bool has_exact_divide = true;
  /// The embedded profile has wider bounds.
  bool is_embedded = false;
};

FloatSupport float_support(const Device& device);

struct Mismatch {
  Scalar expected;
  /// In units in the last place of the dtype that it is computed in. The error is infinite where
  /// it has no size, as between a number and NaN.
  double error;
  double allowed;
};

/// Nothing if the device may give `got` for these operands.
std::optional<Mismatch> find_mismatch(const CheckedOperation& operation, const Scalar& a,
                                      const Scalar& b, const Scalar& got,
                                      const FloatSupport& support);

}  // namespace tilewright::tuner::device_check
