#include "driver/buffer_pool.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "driver/opencl.hpp"
#include "driver/process.hpp"
#include "driver/queue.hpp"

namespace tilewright::driver {
namespace {

constexpr size_t max_idle_buffers = 256;
constexpr int64_t max_idle_bytes = int64_t{2} << 30;

/// Eight sizes to each power of two, so that similar arrays share buffers and waste little.
int64_t size_class(int64_t bytes) {
  return round_up(std::max<int64_t>(bytes, 1),
                  std::max<int64_t>(floor_power_of_two(bytes) / 8, 256));
}

// `query` would retain and release the context, and some programs adopt buffers at every call.
template <class Value>
Value property_of(cl_mem memory, cl_mem_info property) {
  Value value{};
  // NOLINTNEXTLINE(bugprone-sizeof-expression): OpenCL's handles are pointers.
  check(clGetMemObjectInfo(memory, property, sizeof value, &value, nullptr), "querying a buffer");
  return value;
}

void destroy(Buffer* buffer) {
  clReleaseMemObject(buffer->memory);
  delete buffer;
}

}  // namespace

void GiveBack::operator()(Buffer* buffer) const {
  if (pool != nullptr && may_release()) return pool->give_back(buffer);
  delete buffer;
}

BufferPool::BufferPool(cl_context context, const core::DeviceInfo& device)
    : context_(context), max_allocation_(device.max_allocation), capacity_(device.global_memory) {}

OwnedBuffer BufferPool::acquire(int64_t bytes, const Queue* user) {
  if (bytes > max_allocation_) {
    throw MemoryError(
        fmt::format("cannot allocate {} bytes: the device allows at most {} in one array", bytes,
                    max_allocation_));
  }
  const int64_t size = std::min(size_class(bytes), max_allocation_);
  const std::lock_guard lock(mutex_);
  Buffer* buffer = nullptr;
  // Work on unrelated arrays must not come to wait for the events that hold another queue back.
  const auto found = std::find_if(idle_.rbegin(), idle_.rend(), [&](const Buffer* b) {
    return b->bytes == size &&
           (b->last_queue == nullptr || b->last_queue == user || !b->last_queue->is_held_back());
  });
  if (found != idle_.rend()) {
    buffer = *found;
    idle_.erase(std::next(found).base());
    bytes_idle_ -= size;
  } else {
    cl_mem memory = allocate(size);
    buffer = new Buffer{.memory = memory,
                        .bytes = size,
                        .serial = ++last_serial_,
                        .counted = true,
                        .whole = memory};
  }
  bytes_in_use_ += size;
  return {buffer, GiveBack{this}};
}

cl_mem BufferPool::allocate(int64_t bytes) {
  // Drivers commit memory at first use, when failing is harder to recover from. So count here.
  const int64_t room = capacity_ - bytes_in_use_ - bytes;
  if (room < 0) {
    throw MemoryError(fmt::format("cannot allocate {} bytes: {} of the device's {} are in use",
                                  bytes, bytes_in_use_, capacity_));
  }
  trim(room, max_idle_buffers);
  cl_int status = CL_SUCCESS;
  cl_mem memory = clCreateBuffer(context_, CL_MEM_READ_WRITE, bytes, nullptr, &status);
  if (status != CL_SUCCESS && make_room())
    memory = clCreateBuffer(context_, CL_MEM_READ_WRITE, bytes, nullptr, &status);
  if (status != CL_SUCCESS) fail(status, fmt::format("allocating {} bytes", bytes));
  return memory;
}

Buffer BufferPool::borrow(cl_mem memory) {
  if (memory == nullptr) throw ValueError("adopt: the buffer is null");
  if (property_of<cl_context>(memory, CL_MEM_CONTEXT) != context_) {
    throw ValueError("adopt: the buffer belongs to another OpenCL context");
  }
  if (property_of<cl_mem_object_type>(memory, CL_MEM_TYPE) != CL_MEM_OBJECT_BUFFER)
    throw ValueError("adopt: the memory object is not a buffer");
  Buffer buffer{.memory = memory,
                .bytes = static_cast<int64_t>(property_of<size_t>(memory, CL_MEM_SIZE)),
                .serial = ++last_serial_,
                .shared = true,
                .whole = memory};
  if (auto* const parent = property_of<cl_mem>(memory, CL_MEM_ASSOCIATED_MEMOBJECT)) {
    buffer.whole = parent;
    buffer.origin = static_cast<int64_t>(property_of<size_t>(memory, CL_MEM_OFFSET));
  }
  return buffer;
}

OwnedBuffer BufferPool::adopt(cl_mem memory) {
  const Buffer buffer = borrow(memory);
  check(clRetainMemObject(memory), "sharing a buffer");
  return {new Buffer(buffer), GiveBack{this}};
}

void BufferPool::give_back(Buffer* buffer) {
  const std::lock_guard lock(mutex_);
  if (buffer->counted) bytes_in_use_ -= buffer->bytes;
  if (buffer->shared) return destroy(buffer);
  idle_.push_back(buffer);
  bytes_idle_ += buffer->bytes;
  trim(std::min(capacity_ / 4, max_idle_bytes), max_idle_buffers);
}

// A driver frees a buffer only once the commands that use it are done.
bool BufferPool::make_room() {
  if (idle_.empty()) return false;
  for (const Buffer* buffer : idle_) {
    if (buffer->last_queue != nullptr && buffer->last_queue->is_safe_to_wait_for())
      buffer->last_queue->finish();
  }
  trim(0, 0);
  return true;
}

void BufferPool::trim(int64_t max_bytes, size_t max_count) {
  while (bytes_idle_ > max_bytes || idle_.size() > max_count) {
    bytes_idle_ -= idle_.front()->bytes;
    destroy(idle_.front());
    idle_.erase(idle_.begin());
  }
}

bool BufferPool::clear() {
  const std::lock_guard lock(mutex_);
  const bool any = !idle_.empty();
  trim(0, 0);
  return any;
}

int64_t BufferPool::bytes_in_use() const {
  const std::lock_guard lock(mutex_);
  return bytes_in_use_;
}

int64_t BufferPool::bytes_idle() const {
  const std::lock_guard lock(mutex_);
  return bytes_idle_;
}

}  // namespace tilewright::driver
