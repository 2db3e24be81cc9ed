#include "tuner/measure/check/operation.hpp"

#include <fmt/core.h>

namespace tilewright::tuner::device_check {

std::string CheckedOperation::name() const {
  return op == Op::cast ? fmt::format("astype from {}", name_of(operands))
                        : std::string(expression::operator_of(op).name);
}

std::vector<DType> all_dtypes(const DeviceInfo& device) {
  std::vector<DType> dtypes;
  for (int at = 0; at <= static_cast<int>(device.has_float64 ? float64 : float32); ++at)
    dtypes.push_back(static_cast<DType>(at));
  return dtypes;
}

std::vector<CheckedOperation> operations_for(DType dtype, const DeviceInfo& device) {
  std::vector<CheckedOperation> operations;
  for (const expression::Operator& row : expression::operators()) {
    if (row.accepts(dtype)) operations.push_back({row.op, dtype, dtype});
  }
  for (const DType from : all_dtypes(device)) {
    if (from != dtype) operations.push_back({Op::cast, from, dtype});
  }
  return operations;
}

}  // namespace tilewright::tuner::device_check
