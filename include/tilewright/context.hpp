/// Contexts, which own arrays, caches and profiles, and queues, which run kernels.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <tilewright/device.hpp>
#include <tilewright/dtype.hpp>
#include <tilewright/templates.hpp>

namespace tilewright {

namespace detail {
struct Internals;
struct ContextState;
struct QueueState;
}  // namespace detail

class Queue;

struct QueueOptions {
  /// Lets events give their `elapsed_time`.
  bool profiling = false;
};

/// What a context has done and holds.
struct Statistics {
  std::int64_t launches = 0;
  /// Programs built from source.
  std::int64_t compiles = 0;
  /// Programs loaded from the disk cache, or from a folder given to `load_kernels`.
  std::int64_t cache_loads = 0;
  /// Device memory that arrays use, and that the pool keeps for later ones.
  std::int64_t bytes_in_use = 0;
  std::int64_t bytes_pooled = 0;
  /// Reads of an array's elements by the host, each of which waits for the device.
  std::int64_t copies_to_host = 0;
  std::int64_t bytes_to_host = 0;
};

/// A shared handle to one device's arrays, compiled kernels and profiles. Safe from many threads.
class Context {
 public:
  /// A new context, with one queue.
  explicit Context(const Device& device, QueueOptions options = {});
  /// Shares the caller's context, and makes a queue on its first device.
  static Context adopt(cl_context context, QueueOptions options = {});
  /// Shares the caller's queue, which becomes the default queue, and that queue's context.
  static Context adopt(cl_command_queue queue);

  Device device() const;
  cl_context native() const;

  /// The default queue: the first of `queues()`.
  Queue queue() const;
  std::vector<Queue> queues() const;
  /// Makes a further queue.
  Queue add_queue(QueueOptions options = {}) const;
  /// Shares the caller's queue, which must belong to this context and device.
  Queue adopt_queue(cl_command_queue queue) const;
  /// Waits for every queue. Pending expressions stay pending.
  void synchronize() const;

  /// Loads a profile, or a folder of them, ahead of all that is loaded or found.
  /// Throws ProfileError, and then changes nothing.
  void load_profile(const std::string& file_or_folder) const;
  /// The same, from a profile's text.
  void load_profile_json(std::string_view text) const;
  /// With false, only overrides, loaded profiles and untuned choices count; profiles from
  /// `TILEWRIGHT_PROFILE`, the user's folder and the library itself are passed over.
  void search_profiles(bool enabled) const;

  /// Uses the kernels that `tune compile` put in a folder, so that they need not be compiled. What
  /// is damaged, or was made for another device or driver, is passed over with a warning. Kernels
  /// are code: load only folders that you trust.
  void load_kernels(const std::string& folder) const;

  Statistics statistics() const;
  /// Gives pooled and scratch memory back to the driver. Arrays keep theirs.
  void release_memory() const;
  /// Gives pooled memory back to the driver, and forgets compiled kernels and plans.
  void clear_caches() const;

  friend bool operator==(const Context&, const Context&) = default;

 private:
  friend detail::Internals;
  explicit Context(std::shared_ptr<detail::ContextState> state) : state_(std::move(state)) {}

  std::shared_ptr<detail::ContextState> state_;
};

/// A shared handle to a command queue. Work on one array is kept in order across queues.
class Queue {
 public:
  const Context& context() const { return context_; }
  cl_command_queue native() const;
  void synchronize() const;

  /// The precision of the float32 products that name none, from the next launch on. It starts as
  /// `TILEWRIGHT_PRECISION` says, or else as `ieee`.
  Precision precision() const;
  void set_precision(Precision precision) const;

  /// Makes this queue run a template, for one dtype, with exactly these parameters.
  /// Throws ValueError that names the broken constraint or device limit.
  void set_override(std::string_view template_name, DType dtype, const Candidate& candidate) const;
  std::optional<Candidate> get_override(std::string_view template_name, DType dtype) const;
  void clear_override(std::string_view template_name, DType dtype) const;

  friend bool operator==(const Queue&, const Queue&) = default;

 private:
  friend detail::Internals;
  Queue(Context context, detail::QueueState* state) : context_(std::move(context)), state_(state) {}

  Context context_;
  detail::QueueState* state_;  // Owned by the context.
};

/// The context of arrays that are given none. It is made on `default_device()` at first use.
Context default_context();
/// Replaces the default context. Existing arrays keep theirs.
void set_default_context(const Context& context);

}  // namespace tilewright
