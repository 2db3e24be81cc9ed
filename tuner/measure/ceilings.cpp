#include "tuner/measure/ceilings.hpp"

#include <algorithm>
#include <cmath>

#include <fmt/core.h>
#include <tilewright/context.hpp>

#include "driver/opencl.hpp"
#include "tuner/embedded.h"
#include "tuner/measure/clock.hpp"
#include "tuner/measure/gpu_clock.hpp"

namespace tilewright::tuner {
namespace {

using driver::check;

constexpr int64_t chains = 12;
constexpr const char* action = "measuring the device's ceilings";

class CeilingKernels {
 public:
  CeilingKernels(const Device& device, const core::DeviceInfo& info)
      : info_(info),
        context_(device, {.profiling = !info.is_cpu}),
        by_wall_clock_(info.is_cpu || !GpuClock(context_).works()),
        queue_(context_.queue().native(), true),
        bytes_(floor_power_of_two(std::min({int64_t{info.is_cpu ? 256 : 1024} << 20,
                                            info.max_allocation, info.global_memory / 8}))),
        group_size_(info.is_cpu ? 1
                                : floor_power_of_two(std::min<int64_t>(info.max_group_size, 256))),
        moved_bytes_(info.is_cpu ? info.vector_bytes : 16),
        program_(build()),
        in_(filled_buffer()),
        out_(filled_buffer()) {}

  double launch_microseconds() const {
    cl::Kernel kernel(program_, "nothing");
    check(kernel.setArg(0, out_), action);
    return time(kernel, 1, 1, 32);
  }

  double gigabytes_per_second() const {
    const int64_t vectors = bytes_ / moved_bytes_;
    const int64_t chunk = vectors / ceil_power_of_two(4 * info_.compute_units);
    double best = 0;
    for (const int64_t passes :
         info_.is_cpu ? std::vector{chunk} : std::vector<int64_t>{2, 8, 32}) {
      const auto speed = [&](const char* name) {
        return static_cast<double>(bytes_) / 1e3 /
               time(kernel(name, passes), vectors / passes, group_size_, 1);
      };
      best = std::max({best, 2 * speed("copy"), speed("read_all")});
    }
    return best;
  }

  double gigaflops(const char* name, int64_t element_bytes) const {
    const int64_t items = info_.compute_units * (info_.is_cpu ? 8 : 16 * group_size_);
    for (int64_t steps = 1024;; steps *= 4) {
      const double microseconds = time(kernel(name, steps), items, group_size_, 1);
      if (microseconds > 1000 || steps > 1 << 24)
        return static_cast<double>(2 * items * steps * chains * lanes(element_bytes)) / 1e3 /
               microseconds;
    }
  }

 private:
  int64_t lanes(int64_t element_bytes) const {
    return info_.is_cpu ? info_.vector_bytes / element_bytes : 1;
  }

  cl::Program build() const {
    const auto vector = [](const char* type, int64_t count) {
      return count == 1 ? type : fmt::format("{}{}", type, count);
    };
    std::string options = fmt::format("-DMOVED={} -DSINGLES={} -DCHAINS={} -DMULTIPLY={}",
                                      vector("float", moved_bytes_ / 4), vector("float", lanes(4)),
                                      chains, info_.has_fma ? "fma" : "mad");
    if (info_.has_float64) options += fmt::format(" -DDOUBLES={}", vector("double", lanes(8)));
    cl::Program program(cl::Context(context_.native(), true), std::string(ceilings_source));
    check(program.build(options.c_str()), action);
    return program;
  }

  cl::Buffer filled_buffer() const {
    cl_int status = CL_SUCCESS;
    cl::Buffer buffer(cl::Context(context_.native(), true), CL_MEM_READ_WRITE, bytes_, nullptr,
                      &status);
    check(status, action);
    check(queue_.enqueueFillBuffer(buffer, 0.5F, 0, bytes_), action);
    return buffer;
  }

  cl::Kernel kernel(const char* name, int64_t count) const {
    cl::Kernel made(program_, name);
    check(made.setArg(0, out_), action);
    check(made.setArg(1, in_), action);
    check(made.setArg(2, static_cast<cl_uint>(count)), action);
    return made;
  }

  /// The best of many short rounds, some of which other programs leave alone; by the clock that
  /// candidates are timed with.
  double time(const cl::Kernel& kernel, int64_t items, int64_t group_size, int calls) const {
    double least = INFINITY;
    const double end = now() + 0.1;
    for (int round = 0; round < 4 || now() < end; ++round) {
      check(queue_.finish(), action);
      const double start = now();
      cl::Event event;
      for (int call = 0; call < calls; ++call) {
        check(
            queue_.enqueueNDRangeKernel(kernel, cl::NullRange, items, group_size, nullptr, &event),
            action);
      }
      check(queue_.finish(), action);
      least = std::min(least, by_wall_clock_
                                  ? (now() - start) * 1e6 / calls
                                  : static_cast<double>(Event(event()).elapsed_time()) / 1e3);
      check_interrupt();
    }
    return std::max(least, 1e-3);
  }

  const core::DeviceInfo& info_;
  Context context_;
  bool by_wall_clock_;
  cl::CommandQueue queue_;
  int64_t bytes_;
  int64_t group_size_;
  int64_t moved_bytes_;
  cl::Program program_;
  cl::Buffer in_;
  cl::Buffer out_;
};

}  // namespace

Ceilings measure_ceilings(const Device& device, const core::DeviceInfo& info) {
  const CeilingKernels probe(device, info);
  return {probe.launch_microseconds(), probe.gigabytes_per_second(),
          probe.gigaflops("multiply_singles", 4),
          info.has_float64 ? probe.gigaflops("multiply_doubles", 8) : 0};
}

}  // namespace tilewright::tuner
