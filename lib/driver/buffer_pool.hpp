// Recycles device memory, which is slow to make and free.
#pragma once

#include <atomic>
#include <mutex>
#include <vector>

#include <tilewright/error.hpp>

#include "core/device_info.hpp"
#include "driver/buffer.hpp"

namespace tilewright::driver {

/// Safe from many threads. A recycled buffer may still be in use on its `last_queue`, whose order
/// keeps the next owner's commands behind.
class BufferPool {
 public:
  BufferPool(cl_context context, const core::DeviceInfo& device);
  BufferPool(const BufferPool&) = delete;
  BufferPool& operator=(const BufferPool&) = delete;
  ~BufferPool() { clear(); }

  /// `user` is the queue that is likely to need it first. Throws MemoryError.
  OwnedBuffer acquire(int64_t bytes, const Queue* user = nullptr);
  /// Describes the caller's buffer for one call. Throws ValueError for an image, or one of another
  /// context.
  Buffer borrow(cl_mem memory);
  /// Shares the caller's buffer. Throws as `borrow` does.
  OwnedBuffer adopt(cl_mem memory);
  /// Frees every idle buffer, and says whether there was one.
  bool clear();

  /// Runs `command`, and if the device is full, once more with the pool emptied. Drivers commit a
  /// buffer's memory at its first use, so any command can fail that way.
  template <class Command>
  auto with_room(const Command& command) {
    try {
      return command();
    } catch (const MemoryError&) {
      const std::lock_guard lock(mutex_);
      if (!make_room()) throw;
    }
    return command();
  }

  int64_t bytes_in_use() const;
  int64_t bytes_idle() const;

 private:
  friend GiveBack;
  void give_back(Buffer* buffer);
  cl_mem allocate(int64_t bytes);
  bool make_room();
  void trim(int64_t max_bytes, size_t max_count);

  cl_context context_;
  int64_t max_allocation_;
  int64_t capacity_;
  mutable std::mutex mutex_;
  std::vector<Buffer*> idle_;  // Oldest first.
  int64_t bytes_idle_ = 0;
  int64_t bytes_in_use_ = 0;
  std::atomic<uint64_t> last_serial_ = 0;
};

}  // namespace tilewright::driver
