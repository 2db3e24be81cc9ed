// The elementwise operations that are checked, for each dtype.
#pragma once

#include <string>
#include <vector>

#include "core/device_info.hpp"
#include "expression/operators.hpp"

namespace tilewright::tuner::device_check {

using core::DeviceInfo;
using expression::Op;

struct CheckedOperation {
  Op op;
  DType operands;
  /// Differs from `operands` for a conversion. A comparison's result is converted to it.
  DType result;

  /// "pow", or "astype from int64".
  std::string name() const;
  bool is_unary() const { return expression::operator_of(op).arity == 1; }
};

/// Those that the device has.
std::vector<DType> all_dtypes(const DeviceInfo& device);

/// Each operator that has code for the dtype, then the conversions to it. Any other call, such as
/// `sqrt` of integers, is a conversion and one of these.
std::vector<CheckedOperation> operations_for(DType dtype, const DeviceInfo& device);

}  // namespace tilewright::tuner::device_check
