#include "call.hpp"

#include <memory>

#include <tilewright/creation.hpp>
#include <tilewright/error.hpp>
#include <tilewright/execution.hpp>

namespace tilewright::blas {
namespace {

void require_success(cl_int status) { require(status == CL_SUCCESS, StatusCode{status}); }

}  // namespace

BlasCall::BlasCall(DType dtype, const cl_command_queue* queue, cl_event* event)
    : dtype_(dtype), queue_(find_queue(queue, dtype)), wanted_event_(event) {}

Array BlasCall::open(const Block& block) const {
  const auto [dtype, shape, strides] = block.array_form();
  try {
    return adopt(block.buffer, shape, dtype, context(), strides, block.offset);
  } catch (const ValueError&) {
    throw Refusal{block.role.invalid_buffer};
  }
}

Array BlasCall::upload(const void* values, size_t count, DType dtype) const {
  cl_int status = CL_SUCCESS;
  const std::unique_ptr<_cl_mem, cl_int (*)(cl_mem)> buffer(
      clCreateBuffer(context().native(), CL_MEM_READ_ONLY | CL_MEM_COPY_HOST_PTR,
                     count * size_of(dtype), const_cast<void*>(values), &status),
      clReleaseMemObject);
  require_success(status);
  return adopt(buffer.get(), {static_cast<std::int64_t>(count)}, dtype, context());
}

void BlasCall::store(const Assignment& assignment) {
  std::vector<Event> events;
  try {
    queue_->statements.run(assignment, wanted_event_ != nullptr ? &events : nullptr);
  } catch (const ValueError&) {
    // The status must say which of the buffers is not valid.
    for (const Block* block : {assignment.a, assignment.b, &assignment.output}) {
      if (block != nullptr) open(*block);
    }
    throw;
  }
  if (!events.empty()) last_event_ = std::move(events.back());
}

void BlasCall::store(const Array& target, Array value) {
  if (wanted_event_ == nullptr) return target.set(std::move(value));
  last_event_ = std::move(enqueue(assign(target, std::move(value))).events.back());
}

void BlasCall::hand_over_event() const {
  if (wanted_event_ == nullptr) return;
  if (!last_event_) {
    return require_success(
        clEnqueueMarkerWithWaitList(context().queue().native(), 0, nullptr, wanted_event_));
  }
  require_success(clRetainEvent(last_event_->native()));
  *wanted_event_ = last_event_->native();
}

}  // namespace tilewright::blas
