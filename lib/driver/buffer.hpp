// A block of device memory.
#pragma once

#include <cstdint>
#include <memory>

#include <tilewright/device.hpp>

#include "core/arithmetic.hpp"

namespace tilewright::driver {

class BufferPool;
class Queue;

struct Buffer {
  cl_mem memory = nullptr;
  int64_t bytes = 0;
  /// Unlike `memory`, never the same for two buffers.
  uint64_t serial = 0;
  /// Where the latest command on this buffer went.
  Queue* last_queue = nullptr;
  /// Whether the pool made it, and counts it as in use.
  bool counted = false;
  /// Whether anyone outside the library has `memory`, so that it must not be recycled.
  bool shared = false;
};

struct GiveBack {
  BufferPool* pool = nullptr;
  void operator()(Buffer* buffer) const;
};
/// Goes back to its pool, which must outlive it.
using OwnedBuffer = std::unique_ptr<Buffer, GiveBack>;

}  // namespace tilewright::driver
