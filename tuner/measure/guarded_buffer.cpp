#include "tuner/measure/guarded_buffer.hpp"

#include <algorithm>
#include <cstring>

#include <fmt/core.h>

#include "support/arithmetic.hpp"

namespace tilewright::tuner {
namespace {

std::string guard_zone(Filler filler) {
  std::string zone(GuardedBuffer::guard_bytes, '\0');
  for (size_t at = 0; at < zone.size(); at += sizeof filler)
    std::memcpy(&zone[at], &filler, sizeof filler);
  return zone;
}

}  // namespace

GuardedBuffer::GuardedBuffer(cl::CommandQueue queue, int64_t capacity)
    : queue_(std::move(queue)), capacity_(capacity) {
  cl_int status = CL_SUCCESS;
  whole_ = cl::Buffer(driver::query<CL_QUEUE_CONTEXT>(queue_), CL_MEM_READ_WRITE,
                      capacity + 2 * guard_bytes, nullptr, &status);
  driver::check(status, fmt::format("allocating {} bytes", capacity));
  const cl_buffer_region region{guard_bytes, static_cast<size_t>(capacity + guard_bytes)};
  inner_ = whole_.createSubBuffer(0, CL_BUFFER_CREATE_TYPE_REGION, &region, &status);
  driver::check(status, "making a sub-buffer");
}

void GuardedBuffer::read(int64_t offset, std::span<char> bytes) const {
  driver::check(
      queue_.enqueueReadBuffer(whole_, CL_TRUE, guard_bytes + offset, bytes.size(), bytes.data()),
      "reading an operand");
}

void GuardedBuffer::put(int64_t offset, std::string_view bytes) const {
  driver::check(
      queue_.enqueueWriteBuffer(whole_, CL_TRUE, guard_bytes + offset, bytes.size(), bytes.data()),
      "writing an operand");
  driver::check(queue_.finish(), "writing an operand");
}

void GuardedBuffer::write(int64_t offset, int64_t length, std::string_view cycle) const {
  for (const int64_t end = offset + length; offset < end;) {
    const std::string_view part = cycle.substr(offset % cycle.size(), end - offset);
    put(offset, part);
    offset += std::ssize(part);
  }
}

bool GuardedBuffer::holds(int64_t length, std::string_view cycle) const {
  std::string part;
  for (int64_t offset = 0; offset < length; offset += std::ssize(part)) {
    part.resize(std::min<int64_t>(std::ssize(cycle), length - offset));
    read(offset, part);
    if (!cycle.starts_with(part)) return false;
  }
  return true;
}

void GuardedBuffer::fill(int64_t length, Filler filler) const {
  driver::check(
      queue_.enqueueFillBuffer(whole_, filler, guard_bytes, round_up(length, sizeof filler)),
      "filling an operand");
  driver::check(queue_.finish(), "filling an operand");
}

void GuardedBuffer::guard(int64_t length, Filler filler) const {
  const std::string zone = guard_zone(filler);
  for (const int64_t start : {-guard_bytes, length}) put(start, zone);
}

std::optional<int64_t> GuardedBuffer::find_breach(int64_t length, Filler filler) const {
  const std::string zone = guard_zone(filler);
  std::string found = zone;
  for (const int64_t start : {-guard_bytes, length}) {
    read(start, found);
    if (found != zone) return start + (std::ranges::mismatch(found, zone).in1 - found.begin());
  }
  return std::nullopt;
}

}  // namespace tilewright::tuner
