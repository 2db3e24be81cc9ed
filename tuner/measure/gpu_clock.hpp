// Timing by a GPU's own clock, since the host's time to launch varies by more than kernels differ.
#pragma once

#include <optional>
#include <vector>

#include <tilewright/context.hpp>

#include "driver/opencl.hpp"

namespace tilewright::tuner {

class GpuClock {
 public:
  /// The context's queue must have profiling.
  explicit GpuClock(const Context& context);

  /// Whether the driver's events tell how long a kernel ran. Rusticl's all say 1 ns.
  bool works() const { return works_; }

  /// Enqueues a kernel that drives everything out of the cache, if a call that moves this many
  /// bytes would find them in memory in a real program, and yet in the cache when it is repeated.
  void evict_for(double bytes);

  /// The device's time for the kernels of one finished call, in microseconds.
  double microseconds(const std::vector<Event>& events);

 private:
  /// With no `event`, the launch is as cheap as a program's.
  void spin(const cl::CommandQueue& queue, cl_uint steps, cl::Event* event = nullptr);
  double time_spin(cl_uint steps);
  double measure_event_cost();
  cl::Buffer zeros(int64_t bytes) const;

  Context context_;
  cl::CommandQueue queue_;
  cl::Program program_;
  cl::Buffer word_;
  cl::Kernel spin_;
  bool works_ = false;

  int64_t group_size_;
  int64_t evicting_bytes_;
  /// These are made when they are first needed.
  cl::Buffer evicting_;
  cl::Kernel evict_;
  std::optional<double> event_cost_;
};

/// What `GpuClock::works` is for a GPU. It compiles nothing, since a CPU takes long to.
bool cpu_events_tell_time(const Context& context);

}  // namespace tilewright::tuner
