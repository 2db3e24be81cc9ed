#include "runtime/duration.hpp"

namespace tilewright::runtime {
namespace {

// Multiply-adds in a second on one compute unit: 32 lanes at 2 GHz, and 128 on NVIDIA's GPUs.
constexpr double unit_speed = 64e9;
constexpr double nvidia_unit_speed = 256e9;
constexpr double matrix_units_gain = 16;
constexpr double operations_per_byte = 4;

bool may_use_matrix_units(const planner::Step& step, const core::DeviceInfo& device) {
  const bool is_reduced = step.precision.value_or(Precision::ieee) != Precision::ieee;
  return device.has_ptx && (size_of(step.dtype) == 2 || is_reduced);
}

}  // namespace

double expected_seconds(const planner::Step& step, const core::DeviceInfo& device) {
  const auto m = static_cast<double>(step.sizes.m);
  const auto n = static_cast<double>(step.sizes.n);
  const auto k = static_cast<double>(step.sizes.k);
  double operations = m * n * static_cast<double>(step.input.size() + step.output.size());
  double bytes = 0;
  if (step.factors.empty()) {
    for (const planner::Access& access : step.accesses) bytes += m * n * size_of(access.dtype);
  } else {
    operations += m * n * k / (may_use_matrix_units(step, device) ? matrix_units_gain : 1);
    bytes = (m * k + k * n + m * n) * size_of(step.dtype);
  }
  const double speed = device.compute_units * (device.has_ptx ? nvidia_unit_speed : unit_speed);
  return step.sizes.batch * (operations + operations_per_byte * bytes) / speed;
}

}  // namespace tilewright::runtime
