#include "driver/queue.hpp"

#include <array>

#include <chrono>
#include <utility>

#include <tilewright/error.hpp>

#include "core/device_info.hpp"
#include "driver/devices.hpp"
#include "driver/process.hpp"

namespace tilewright::driver {
namespace {

/// A driver may keep a command to itself until its queue is flushed, and another queue that waits
/// for it would then wait for ever.
void submit(const cl::Event& event) {
  if (query<CL_EVENT_COMMAND_EXECUTION_STATUS>(event) == CL_QUEUED)
    check(query<CL_EVENT_COMMAND_QUEUE>(event).flush(), "flushing a queue");
}

bool needs_marker_to_finish(const cl::Device& device) {
  return describe(Device(device())).quirks.contains(core::Quirk::finish_skips_flushed_work);
}

}  // namespace

Queue::Queue(const cl::Context& context, const cl::Device& device, bool profiling)
    : needs_marker_(needs_marker_to_finish(device)) {
  cl_int status = CL_SUCCESS;
  const cl_command_queue_properties properties = profiling ? CL_QUEUE_PROFILING_ENABLE : 0;
  queue_ = cl::CommandQueue(context, device, properties, &status);
  check(status, "making a command queue");
  drain_at_exit(*this);
}

Queue::Queue(cl_command_queue queue)
    : queue_(queue, true),
      may_be_gated_(true),
      needs_marker_(needs_marker_to_finish(query<CL_QUEUE_DEVICE>(queue_))) {
  out_of_order_ =
      (query<CL_QUEUE_PROPERTIES>(queue_) & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE) != 0;
  drain_at_exit(*this);
}

Queue::~Queue() {
  forget_at_exit(*this);
  // The caller may open its gate only later, and OpenCL keeps alive all that the commands need.
  if (!may_be_gated_) try_to_finish();
}

void Queue::follow(Queue& other) {
  std::vector<cl::Event> done(1);
  check(other.queue_.enqueueMarkerWithWaitList(nullptr, done.data()), "marking a queue");
  check(other.queue_.flush(), "flushing a queue");
  check(queue_.enqueueBarrierWithWaitList(&done, other.is_held_back() ? &gate_ : nullptr),
        "ordering two queues");
  may_be_gated_ = may_be_gated_ || other.may_be_gated_;
  if (other.is_shared_) is_shared_ = true;
}

void Queue::wait_for(const std::vector<Event>& events, bool are_a_gate) {
  std::vector<cl::Event> handles;
  handles.reserve(events.size());
  for (const Event& event : events) submit(handles.emplace_back(event.native(), true));
  const cl_int status = queue_.enqueueBarrierWithWaitList(&handles, are_a_gate ? &gate_ : nullptr);
  if (status == CL_INVALID_CONTEXT)
    throw ValueError("wait_for: an event belongs to another context");
  check(status, "waiting for events");
  if (are_a_gate) submit(gate_);  // Else `is_held_back` might never see it passed.
}

bool Queue::will_complete(const Event& event) {
  return !is_shared_ && is_safe_to_wait_for() &&
         query<CL_EVENT_COMMAND_QUEUE>(cl::Event(event.native(), true)) == queue_;
}

bool Queue::is_held_back() {
  if (gate_() != nullptr && query<CL_EVENT_COMMAND_EXECUTION_STATUS>(gate_) <= CL_COMPLETE)
    gate_ = cl::Event();
  return gate_() != nullptr;
}

void Queue::keep_order() {
  if (out_of_order_) check(queue_.enqueueBarrierWithWaitList(), "ordering commands");
}

cl_command_queue Queue::share() {
  is_shared_ = true;
  return native();
}

void Queue::limit_backlog(double seconds) {
  // A caller with the handle may put a few long kernels behind an event that it completes later.
  // Only their number counts then.
  const bool counts_time = !is_shared_.load(std::memory_order_relaxed);
  if (!backlog_.add(counts_time ? seconds : 0) || !is_safe_to_wait_for()) return;
  cl::Event marker;
  check(queue_.enqueueMarkerWithWaitList(nullptr, &marker), "marking a queue");
  check(queue_.flush(), "flushing a queue");
  const cl::Event earlier = std::exchange(milestone_, marker);
  if (earlier() == nullptr) return;
  const auto start = std::chrono::steady_clock::now();
  check(earlier.wait(), "waiting for the device");
  const std::chrono::duration<double> waited = std::chrono::steady_clock::now() - start;
  backlog_.note_wait(counts_time ? waited.count() : 0);
}

void Queue::launch(const Kernel& kernel, std::span<const core::GridAxis> axes,
                   std::vector<Event>* events, double seconds) {
  limit_backlog(seconds);
  keep_order();
  std::array<size_t, 3> global{};
  std::array<size_t, 3> local{};
  for (size_t at = 0; at < axes.size(); ++at) {
    global[at] = axes[at].groups * axes[at].group_size;
    local[at] = axes[at].group_size;
  }
  cl::Event event;
  const cl_int status =
      clEnqueueNDRangeKernel(queue_(), kernel.native(), axes.size(), nullptr, global.data(),
                             local.data(), 0, nullptr, events != nullptr ? &event() : nullptr);
  if (status != CL_SUCCESS) fail(status, "launching kernel " + kernel.name());
  if (events != nullptr) events->emplace_back(event());
}

void Queue::refuse_blank() {
  throw ValueError("routine: its definition must not evaluate what reads its arrays");
}

Event Queue::read(Buffer& buffer, int64_t offset, int64_t bytes, void* destination) {
  claim(buffer);
  keep_order();
  cl::Event event;
  check(clEnqueueReadBuffer(queue_(), buffer.memory, CL_FALSE, offset, bytes, destination, 0,
                            nullptr, &event()),
        "reading from the device");
  return Event(event());
}

Event Queue::write(Buffer& buffer, int64_t offset, int64_t bytes, const void* source) {
  claim(buffer);
  keep_order();
  cl::Event event;
  check(clEnqueueWriteBuffer(queue_(), buffer.memory, CL_FALSE, offset, bytes, source, 0, nullptr,
                             &event()),
        "writing to the device");
  return Event(event());
}

void Queue::zero(Buffer& buffer) {
  claim(buffer);
  keep_order();
  const cl_uint pattern = 0;
  check(clEnqueueFillBuffer(queue_(), buffer.memory, &pattern, sizeof pattern, 0, buffer.bytes, 0,
                            nullptr, nullptr),
        "clearing a buffer");
}

cl_int Queue::try_to_finish() const {
  const cl_int status = needs_marker_ ? queue_.enqueueMarkerWithWaitList() : CL_SUCCESS;
  return status == CL_SUCCESS ? queue_.finish() : status;
}

void Queue::finish() const { check(try_to_finish(), "waiting for the device"); }

}  // namespace tilewright::driver
