#include "runtime/probes.hpp"

#include <algorithm>
#include <array>

#include <fmt/core.h>
#include <tilewright/error.hpp>

#include "runtime/state.hpp"
#include "support/log.hpp"

namespace tilewright::runtime {

namespace {

/// Throws DeviceError.
void run_probe(detail::ContextState& context, const kernels::Variant& variant) {
  const auto kernel =
      context.programs.kernel(variant.probe, "probe", fmt::format("the probe of {}", variant.name));
  std::array<std::int32_t, kernels::probe_items> verdicts{};
  cl_int status = CL_SUCCESS;
  // Not from the pool, whose buffers must not come to know a queue that goes away.
  const cl::Buffer memory(context.context, CL_MEM_COPY_HOST_PTR, sizeof verdicts, verdicts.data(),
                          &status);
  driver::check(status, "allocating for a probe");
  const driver::OwnedBuffer buffer = context.pool.adopt(memory());
  driver::Queue queue(context.context, cl::Device(context.device.native(), true), false);
  kernel->set_buffer(0, buffer.get());
  queue.launch(*kernel, 1, kernels::probe_items, nullptr);
  queue.read(*buffer, 0, sizeof verdicts, verdicts.data()).wait();
  if (std::count(verdicts.begin(), verdicts.end(), 1) != kernels::probe_items)
    throw DeviceError("its probe gave a wrong result");
}

}  // namespace

bool passes_probe(detail::ContextState& context, const kernels::Variant& variant) {
  if (variant.probe.empty()) return true;
  if (const auto found = context.probes.find(variant.probe); found != context.probes.end())
    return found->second;
  try {
    run_probe(context, variant);
  } catch (const DeviceError& error) {
    if (support::logging())
      support::log(fmt::format("passing over {}: {}", variant.name, error.what()));
    return context.probes[variant.probe] = false;
  }
  return context.probes[variant.probe] = true;
}

bool has_failed_probe(const detail::ContextState& context, const kernels::Variant& variant) {
  const auto found = context.probes.find(variant.probe);
  return found != context.probes.end() && !found->second;
}

}  // namespace tilewright::runtime
