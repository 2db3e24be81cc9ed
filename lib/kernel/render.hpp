// From a step and a candidate to a whole program and its launches.
#pragma once

#include <string>

#include "core/kernel_form.hpp"
#include "kernel/invocation.hpp"
#include "kernel/template.hpp"
#include "support/lru_cache.hpp"

namespace tilewright::kernels {

struct Program {
  std::string source;
  /// Each launch has all its arguments.
  Schedule schedule;
  size_t index_bytes = 4;
  /// The part of the source that the user wrote, which compiles by itself.
  std::string functors{};
  /// What kernels that the user wrote must take.
  std::vector<core::KernelForm> forms{};
};

/// What generated code and the built-in kernels know of a device.
std::string device_macros(const DeviceInfo& device);

/// The candidate must be valid.
Program render(const Template& tmpl, const Invocation& invocation, const Candidate& candidate,
               const DeviceInfo& device);

/// Gives what `render` does, but writes a source only once for all the sizes and offsets that share
/// it. It serves one device and one registry. Not safe from two threads.
class Renderer {
 public:
  Program render(const Template& tmpl, const Invocation& invocation, const Candidate& candidate,
                 const DeviceInfo& device);
  /// How many sources it has had to write.
  size_t written() const { return written_; }

 private:
  static constexpr size_t max_sources = 256;

  /// Each has the whole program as its source.
  support::LruCache<std::string, codegen::Fused> known_{max_sources};
  size_t written_ = 0;
};

}  // namespace tilewright::kernels
