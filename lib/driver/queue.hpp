// A command queue that keeps the library's commands in order.
#pragma once

#include <atomic>
#include <span>
#include <vector>

#include "core/grid_axis.hpp"
#include "driver/backlog.hpp"
#include "driver/buffer.hpp"
#include "driver/kernel.hpp"
#include "driver/opencl.hpp"

namespace tilewright::driver {

/// Each command runs after those before it, even on an out-of-order queue, and after other queues'
/// commands on the buffers it has claimed. Only `finish` and `share` are safe from two threads.
class Queue {
 public:
  Queue(const cl::Context& context, const cl::Device& device, bool profiling);
  /// Shares the caller's queue.
  explicit Queue(cl_command_queue queue);
  Queue(const Queue&) = delete;
  Queue& operator=(const Queue&) = delete;
  ~Queue();

  /// Call for each buffer that the next command uses.
  void claim(Buffer& buffer) {
    if (buffer.is_blank) refuse_blank();
    if (buffer.last_queue != this && buffer.last_queue != nullptr) follow(*buffer.last_queue);
    buffer.last_queue = this;
  }
  /// Holds later commands back until these events are complete. They are a gate unless they are
  /// sure to complete with no help from the caller.
  void wait_for(const std::vector<Event>& events, bool are_a_gate);
  /// Whether the event is that of one of its commands, and is sure to complete in that way.
  bool will_complete(const Event& event);
  /// Whether it still waits at a gate, which only the caller may be able to open.
  bool is_held_back();
  /// Whether its commands are sure to end with no help from the caller.
  bool is_safe_to_wait_for() { return !may_be_gated_ && !is_held_back(); }

  /// Appends the kernel's event to `events`, unless that is null. If this throws, the kernel does
  /// not run. May first wait for earlier kernels, by the `seconds` that each was expected to take.
  void launch(const Kernel& kernel, int64_t groups, int64_t group_size, std::vector<Event>* events,
              double seconds = 0) {
    const core::GridAxis axis{groups, group_size};
    launch(kernel, {&axis, 1}, events, seconds);
  }
  /// The same on one to three axes.
  void launch(const Kernel& kernel, std::span<const core::GridAxis> axes,
              std::vector<Event>* events, double seconds = 0);
  /// The host memory must stay valid until the event is complete.
  Event read(Buffer& buffer, int64_t offset, int64_t bytes, void* destination);
  Event write(Buffer& buffer, int64_t offset, int64_t bytes, const void* source);
  void zero(Buffer& buffer);

  void finish() const;
  /// The same, with a status in place of an error.
  cl_int try_to_finish() const;
  cl_command_queue native() const { return queue_(); }
  /// The same, for the caller to use.
  cl_command_queue share();

 private:
  [[noreturn]] static void refuse_blank();
  void follow(Queue& other);
  void keep_order();
  void limit_backlog(double seconds);

  cl::CommandQueue queue_;
  bool out_of_order_ = false;
  /// Whether commands may be waiting for one of the caller's own, on a queue that it shares.
  bool may_be_gated_ = false;
  /// See Quirk::finish_skips_flushed_work.
  bool needs_marker_ = false;
  /// The latest barrier that waits for the caller's events; null once it is known to be passed.
  cl::Event gate_;
  /// Whether the caller has the handle, or that of a queue that this one has followed.
  std::atomic<bool> is_shared_ = false;
  Backlog backlog_;
  /// The marker that ended the backlog's latest stretch.
  cl::Event milestone_;
};

}  // namespace tilewright::driver
