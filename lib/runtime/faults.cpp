#include "runtime/faults.hpp"

#include <fmt/core.h>
#include <tilewright/error.hpp>

#include "runtime/session.hpp"
#include "runtime/state.hpp"

namespace tilewright::runtime {

namespace {

struct Fault {
  int64_t is_marked = 0;
  int64_t index = 0;
  int64_t length = 0;
  /// See `check_loops` in lanes.cl.
  int64_t has_cut_loop = 0;
};

/// Starts to read and clear a record that kernels may have written, if there is one.
std::optional<Event> take_next(const Context& context, Fault& fault) {
  const Session session(context, "read");
  for (const auto& queue : session.site().context.queues) {
    if (!queue->has_checked_indices || queue->commands.is_held_back()) continue;
    queue->has_checked_indices = false;
    const Event done = queue->commands.read(*queue->fault, 0, sizeof fault, &fault);
    queue->commands.zero(*queue->fault);
    return done;
  }
  return std::nullopt;
}

}  // namespace

driver::Buffer& fault_record(Site site) {
  site.queue.has_checked_indices = true;
  return zeroed(site, site.queue.fault, sizeof(Fault));
}

void report_faults(const Context& context) {
  Fault fault;
  while (const std::optional<Event> done = take_next(context, fault)) {
    done->wait();
    if (fault.has_cut_loop != 0) {
      throw DeviceError(
          "llvmpipe cut an earlier kernel's loops short at its limit of 65,535 rounds, so results "
          "are wrong. Use PoCL for work of this size on a CPU");
    }
    if (fault.is_marked == 0) continue;
    if (fault.length < 0) {
      throw ValueError(fmt::format(
          "integers cannot be raised to the negative power {}, in an earlier pow", fault.index));
    }
    throw IndexError(fmt::format(
        "index {} is out of range for a vector of length {}, in an earlier gather, scatter or "
        "permutation",
        fault.index, fault.length));
  }
}

}  // namespace tilewright::runtime
