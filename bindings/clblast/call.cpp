#include "call.hpp"

#include <memory>

#include <tilewright/creation.hpp>
#include <tilewright/error.hpp>
#include <tilewright/execution.hpp>

namespace tilewright::blas {
namespace {

void require_success(cl_int status) { require(status == CL_SUCCESS, StatusCode{status}); }

}  // namespace

Call::Call(DType dtype, const cl_command_queue* queue, cl_event* event)
    : dtype_(dtype), queue_(find_queue(queue, dtype)), wanted_event_(event) {}

Array Call::open(const Region& region) const {
  const auto [dtype, shape, strides] = region.array_form();
  try {
    return adopt(region.buffer, shape, dtype, context(), strides, region.offset);
  } catch (const ValueError&) {
    throw Refusal{region.role.invalid_buffer};
  }
}

Array Call::upload(const void* values, size_t count, DType dtype) const {
  cl_int status = CL_SUCCESS;
  const std::unique_ptr<_cl_mem, cl_int (*)(cl_mem)> buffer(
      clCreateBuffer(context().native(), CL_MEM_READ_ONLY | CL_MEM_COPY_HOST_PTR,
                     count * size_of(dtype), const_cast<void*>(values), &status),
      clReleaseMemObject);
  require_success(status);
  return adopt(buffer.get(), {static_cast<std::int64_t>(count)}, dtype, context());
}

void Call::store(const Assignment& assignment) {
  std::vector<Event> events;
  try {
    queue_->statements.run(assignment, wanted_event_ != nullptr ? &events : nullptr);
  } catch (const ValueError&) {
    // The status must say which of the buffers is not valid.
    for (const Region* region : {assignment.a, assignment.b, &assignment.output}) {
      if (region != nullptr) open(*region);
    }
    throw;
  }
  if (!events.empty()) last_event_ = std::move(events.back());
}

void Call::store(const Array& target, Array value) {
  if (wanted_event_ == nullptr) return target.set(std::move(value));
  last_event_ = std::move(enqueue(assign(target, std::move(value))).events.back());
}

void Call::hand_over_event() const {
  if (wanted_event_ == nullptr) return;
  if (!last_event_) {
    return require_success(
        clEnqueueMarkerWithWaitList(context().queue().native(), 0, nullptr, wanted_event_));
  }
  require_success(clRetainEvent(last_event_->native()));
  *wanted_event_ = last_event_->native();
}

}  // namespace tilewright::blas
