// One call of a routine: its queue, its arrays, and the event that it returns.
#pragma once

#include <optional>
#include <vector>

#include <tilewright/array.hpp>

#include "queues.hpp"

namespace tilewright::blas {

/// Its arrays hold the caller's buffers no longer than the call lasts.
class BlasCall {
 public:
  BlasCall(DType dtype, const cl_command_queue* queue, cl_event* event);

  DType dtype() const { return dtype_; }
  const Context& context() const { return queue_->context; }

  Array open(const Block& block) const;
  /// Unlike `array`, does not wait for the queue, which the caller may be holding back.
  template <Element Value>
  Array upload(const std::vector<Value>& values) const {
    return upload(values.data(), values.size(), dtype_of<Value>());
  }

  /// These launch their work, after all earlier stores.
  void store(const Assignment& assignment);
  void store(const Array& target, Array value);
  /// Call after launching work other than by `store`.
  void outdate_event() { last_event_.reset(); }
  /// Gives the caller an event for all the work, if it asked for one: where known, the last
  /// kernel's.
  void hand_over_event() const;

 private:
  Array upload(const void* values, size_t count, DType dtype) const;

  DType dtype_;
  std::shared_ptr<KnownQueue> queue_;
  cl_event* wanted_event_;
  std::optional<Event> last_event_;
};

}  // namespace tilewright::blas
