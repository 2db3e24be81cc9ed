// The callers' queues. Each has a context of its own, with its kernels and workspace, so that no
// queue ever waits for another.
#pragma once

#include <memory>

#include <tilewright/context.hpp>

#include "statements.hpp"

namespace tilewright::blas {

struct KnownQueue {
  explicit KnownQueue(cl_command_queue queue);

  /// Retained by `context`, so that no other queue can get its address.
  cl_command_queue native;
  /// Has it as its default queue.
  Context context;
  bool has_float64;
  RoutineCache statements;
};

/// Refuses a queue that is invalid or lacks the dtype.
std::shared_ptr<KnownQueue> find_queue(const cl_command_queue* queue, DType dtype);

/// Lets go of every queue. Waits for none.
void forget_queues();

}  // namespace tilewright::blas
