// A block of device memory.
#pragma once

#include <cstdint>
#include <memory>

#include <tilewright/device.hpp>

#include "support/arithmetic.hpp"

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
  /// Whether another Buffer has ever shown some of the same bytes.
  bool is_aliased = false;
  /// Whether it only stands for one that a routine will be given.
  bool is_blank = false;
  /// The allocation that it is all or part of, and its first byte there.
  cl_mem whole = nullptr;
  int64_t origin = 0;

  bool is_alias_of(const Buffer& other) const {
    return this != &other && whole == other.whole && origin < other.origin + other.bytes &&
           other.origin < origin + bytes;
  }
};

struct GiveBack {
  BufferPool* pool = nullptr;
  void operator()(Buffer* buffer) const;
};
/// Goes back to its pool, which must outlive it. With no pool, it does not own its `memory`.
using OwnedBuffer = std::unique_ptr<Buffer, GiveBack>;

}  // namespace tilewright::driver
