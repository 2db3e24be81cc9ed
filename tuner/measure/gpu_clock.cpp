#include "tuner/measure/gpu_clock.hpp"

#include <algorithm>
#include <cmath>

#include "driver/devices.hpp"
#include "tuner/embedded.h"
#include "tuner/measure/clock.hpp"

namespace tilewright::tuner {
namespace {

using driver::check;

constexpr const char* timing_action = "timing on the device";
constexpr int64_t mebibyte = 1 << 20;
/// A smaller call's operands were most likely just written, and so are in the cache.
constexpr double least_cold_bytes = mebibyte;
constexpr cl_uint evicting_passes = 8;

double elapsed(const Event& event) { return static_cast<double>(event.elapsed_time()) / 1e3; }

}  // namespace

GpuClock::GpuClock(const Context& context)
    : context_(context),
      queue_(context.queue().native(), true),
      program_(cl::Context(context.native(), true), std::string(gpu_clock_source)),
      word_(zeros(sizeof(cl_uint))) {
  check(program_.build(), timing_action);
  spin_ = cl::Kernel(program_, "spin");
  check(spin_.setArg(0, word_), timing_action);
  // No device takes these steps in under 25 us.
  works_ = time_spin(50'000) > 5;

  // Drivers do not report the last level of cache. A large GPU has about half a MiB of it for each
  // compute unit.
  const core::DeviceInfo device = driver::describe(context.device());
  const int64_t room = std::min(device.max_allocation, device.global_memory / 16) / mebibyte;
  evicting_bytes_ = std::max<int64_t>(std::min<int64_t>(device.compute_units, room), 1) * mebibyte;
  group_size_ = floor_power_of_two(std::min<int64_t>(device.max_group_size, 256));
}

cl::Buffer GpuClock::zeros(int64_t bytes) const {
  cl_int status = CL_SUCCESS;
  cl::Buffer buffer(cl::Context(context_.native(), true), CL_MEM_READ_WRITE, bytes, nullptr,
                    &status);
  check(status, timing_action);
  check(queue_.enqueueFillBuffer(buffer, cl_uint{0}, 0, bytes), timing_action);
  return buffer;
}

void GpuClock::spin(const cl::CommandQueue& queue, cl_uint steps, cl::Event* event) {
  check(spin_.setArg(1, steps), timing_action);
  check(queue.enqueueNDRangeKernel(spin_, cl::NullRange, 1, 1, nullptr, event), timing_action);
}

double GpuClock::time_spin(cl_uint steps) {
  cl::Event event;
  spin(queue_, steps, &event);
  return elapsed(Event(event()));
}

void GpuClock::evict_for(double bytes) {
  // A much larger call evicts its own operands.
  if (bytes < least_cold_bytes || bytes > 2 * static_cast<double>(evicting_bytes_)) return;
  if (evict_() == nullptr) {
    evicting_ = zeros(evicting_bytes_);
    evict_ = cl::Kernel(program_, "evict");
    check(evict_.setArg(0, evicting_), timing_action);
    check(evict_.setArg(1, evicting_passes), timing_action);
  }
  const size_t items = evicting_bytes_ / sizeof(cl_uint4) / evicting_passes;
  check(queue_.enqueueNDRangeKernel(evict_, cl::NullRange, items, group_size_), timing_action);
}

/// What an empty kernel's event reports, above what that kernel adds to a busy queue that keeps no
/// times. The latter is found behind a kernel that outlasts the enqueueing of many.
double GpuClock::measure_event_cost() {
  constexpr int many = 128;
  constexpr cl_uint long_spin = 500'000;
  cl_int status = CL_SUCCESS;
  const cl::CommandQueue plain(cl::Context(context_.native(), true),
                               cl::Device(context_.device().native(), true), 0, &status);
  check(status, timing_action);
  const auto time_with = [&](int followers) {
    const double start = now();
    spin(plain, long_spin);
    check(plain.flush(), timing_action);
    for (int follower = 0; follower < followers; ++follower) spin(plain, 0);
    check(plain.finish(), timing_action);
    return (now() - start) * 1e6;
  };
  double reported = INFINITY, alone = INFINITY, followed = INFINITY;
  for (int round = 0; round < 12; ++round) {
    alone = std::min(alone, time_with(0));
    followed = std::min(followed, time_with(many));
    // As a call's later kernels are, it is enqueued before the device is free.
    spin(queue_, long_spin / 50);
    reported = std::min(reported, time_spin(0));
  }
  return std::clamp(reported - (followed - alone) / many, 0.0, reported);
}

// Every candidate's time includes the cost of one event, so that it favours none.
double GpuClock::microseconds(const std::vector<Event>& events) {
  if (events.size() > 1 && !event_cost_) event_cost_ = measure_event_cost();
  double sum = 0;
  for (const Event& event : events)
    sum += std::max(elapsed(event) - (&event == events.data() ? 0 : *event_cost_), 0.0);
  return sum;
}

bool cpu_events_tell_time(const Context& context) {
  const cl::Context shared(context.native(), true);
  const cl::CommandQueue queue(shared, cl::Device(context.device().native(), true),
                               CL_QUEUE_PROFILING_ENABLE);
  const cl::Buffer buffer(shared, CL_MEM_READ_WRITE, mebibyte);
  cl::Event filled;
  check(queue.enqueueFillBuffer(buffer, cl_uint{0}, 0, mebibyte, nullptr, &filled), timing_action);
  return elapsed(Event(filled())) > 0.1;
}

}  // namespace tilewright::tuner
