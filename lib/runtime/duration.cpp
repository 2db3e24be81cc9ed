#include "runtime/duration.hpp"

namespace tilewright::runtime {
namespace {

// Multiply-adds in a second on one compute unit: 32 lanes at 2 GHz, and 128 on NVIDIA's GPUs.
constexpr double unit_speed = 64e9;
constexpr double nvidia_unit_speed = 256e9;
constexpr double matrix_units_gain = 16;
constexpr double operations_per_byte = 4;

bool may_use_matrix_units(const kernels::Problem& problem, const core::DeviceInfo& device) {
  return device.has_ptx && (size_of(problem.dtype) == 2 || problem.precision != Precision::ieee);
}

double operations_in(const codegen::Ports& ports, const codegen::Port& port) {
  auto each = static_cast<double>(port.formula.size());
  for (const int access : port.accesses)
    each += operations_per_byte * static_cast<double>(size_of(ports.accesses[access].dtype));
  for (const size_t loop : port.loops) {
    if (port.accesses.empty() || !ports.accesses[port.accesses[0]].strides[loop].empty())
      each *= static_cast<double>(core::count(ports.loops[loop].extents));
  }
  return each;
}

}  // namespace

double expected_seconds(const kernels::Template& tmpl, const kernels::Invocation& invocation,
                        const core::DeviceInfo& device) {
  const codegen::Ports& ports = invocation.ports;
  double operations = 0;
  for (const codegen::Port& port : ports.inputs) operations += operations_in(ports, port);
  for (const codegen::Port& port : ports.outputs) operations += operations_in(ports, port);
  if (tmpl.multiply_adds) {
    operations += tmpl.multiply_adds(invocation.problem.sizes) /
                  (may_use_matrix_units(invocation.problem, device) ? matrix_units_gain : 1);
  }
  return operations / (device.compute_units * (device.has_ptx ? nvidia_unit_speed : unit_speed));
}

}  // namespace tilewright::runtime
