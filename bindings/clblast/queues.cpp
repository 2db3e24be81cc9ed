#include "queues.hpp"

#include <algorithm>
#include <list>
#include <mutex>

#include "status.hpp"

namespace tilewright::blas {
namespace {

constexpr size_t max_queues = 64;

using QueueEntry = std::shared_ptr<KnownQueue>;
using Entries = std::list<QueueEntry>;

struct KnownQueues {
  std::mutex mutex;
  Entries entries;  // The latest to be used first.
};

KnownQueues& known() {
  static auto& instance =
      *new KnownQueues;  // Never destroyed: a static destructor may call a routine.
  return instance;
}

/// Zero if the queue is invalid.
cl_uint references_to(cl_command_queue queue) {
  cl_uint count = 0;
  clGetCommandQueueInfo(queue, CL_QUEUE_REFERENCE_COUNT, sizeof count, &count, nullptr);
  return count;
}

/// Takes out the queues, other than the first, that their owners have released. A driver may count
/// references of its own, so past the limit the one used longest ago goes too.
Entries take_stale(Entries& entries) {
  Entries stale;
  for (auto next = std::next(entries.begin()); next != entries.end();) {
    const auto entry = next++;
    const KnownQueue& queue = **entry;
    // On PoCL, every buffer keeps the queue of its latest command.
    if (references_to(queue.native) > 1) queue.context.release_memory();
    if (references_to(queue.native) == 1) stale.splice(stale.end(), entries, entry);
  }
  if (entries.size() > max_queues) stale.splice(stale.end(), entries, std::prev(entries.end()));
  return stale;
}

}  // namespace

KnownQueue::KnownQueue(cl_command_queue queue)
    : native(queue),
      context(Context::adopt(queue)),
      has_float64(context.device().has_float64()),
      statements(context) {}

std::shared_ptr<KnownQueue> find_queue(const cl_command_queue* queue, DType dtype) {
  require(queue != nullptr && *queue != nullptr, StatusCode::kInvalidCommandQueue);
  Entries stale;  // Outlives the lock, since a driver may be slow to release a context.
  const std::lock_guard lock(known().mutex);
  Entries& entries = known().entries;
  const auto found = std::find_if(entries.begin(), entries.end(),
                                  [&](const QueueEntry& entry) { return entry->native == *queue; });
  if (found != entries.end()) {
    entries.splice(entries.begin(), entries, found);
  } else {
    require(references_to(*queue) > 0, StatusCode::kInvalidCommandQueue);
    entries.push_front(std::make_shared<KnownQueue>(*queue));
    stale = take_stale(entries);
  }
  require(dtype != float64 || entries.front()->has_float64, StatusCode::kNoDoublePrecision);
  return entries.front();
}

void forget_queues() {
  Entries all;
  const std::lock_guard lock(known().mutex);
  all.swap(known().entries);
}

}  // namespace tilewright::blas
