// Device memory between two guard zones, which show whether a kernel has strayed.
#pragma once

#include <optional>
#include <span>
#include <string>

#include <tilewright/dtype.hpp>

#include "driver/opencl.hpp"

namespace tilewright::tuner {

/// Two bytes, repeated in the memory that a kernel must not read or must write first.
using Filler = uint16_t;

/// It reads as a signalling NaN, whose bits any arithmetic changes, or as an unlikely integer.
inline Filler poison_for(DType dtype) { return dtype == float64 ? 0xfff5 : 0xffa5; }

/// Every method waits for the device. Offsets and lengths are in bytes, from the first guard's end.
class GuardedBuffer {
 public:
  static constexpr int64_t guard_bytes = 64 << 10;

  /// Throws MemoryError.
  GuardedBuffer(cl::CommandQueue queue, int64_t capacity);

  int64_t capacity() const { return capacity_; }
  /// What a kernel gets: a buffer that starts after the first guard.
  cl_mem inner() const { return inner_(); }

  void read(int64_t offset, std::span<char> bytes) const;
  /// Byte number `n` becomes `cycle[n % cycle.size()]`.
  void write(int64_t offset, int64_t length, std::string_view cycle) const;
  /// Whether the first bytes are as `write` leaves them.
  bool holds(int64_t length, std::string_view cycle) const;
  void fill(int64_t length, Filler filler) const;

  /// Sets a guard zone on each side of the first bytes.
  void guard(int64_t length, Filler filler) const;
  /// The offset of the first byte of those zones that has changed since.
  std::optional<int64_t> find_breach(int64_t length, Filler filler) const;

 private:
  void put(int64_t offset, std::string_view bytes) const;

  cl::CommandQueue queue_;
  int64_t capacity_;
  cl::Buffer whole_;
  cl::Buffer inner_;
};

}  // namespace tilewright::tuner
