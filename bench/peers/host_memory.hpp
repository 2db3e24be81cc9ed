/// Operands for the peers that run on the host.
#pragma once

#include <cstdlib>
#include <cstring>
#include <functional>
#include <memory>
#include <new>

#include "bench/harness/job.hpp"

namespace bench {

/// Aligned to a cache line, as OpenCL buffers are.
template <class T>
std::shared_ptr<T> aligned_copy(Bytes bytes) {
  constexpr std::size_t line = 128;
  void* memory = std::aligned_alloc(line, (bytes.size() + line - 1) / line * line);
  if (!memory) throw std::bad_alloc();
  std::memcpy(memory, bytes.data(), bytes.size());
  return {static_cast<T*>(memory), std::free};
}

/// A job whose call has written `bytes` to `output` when it returns.
inline Job host_job(std::string name, const std::shared_ptr<void>& output, std::size_t bytes,
                    std::function<void()> call) {
  return {.name = std::move(name),
          .call = std::move(call),
          .wait = [] {},
          .read = [=](void* host) { std::memcpy(host, output.get(), bytes); }};
}

}  // namespace bench
