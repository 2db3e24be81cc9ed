// What stands behind the public handles.
#pragma once

#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <variant>
#include <vector>

#include "driver/buffer_pool.hpp"
#include "driver/program_cache.hpp"
#include "driver/queue.hpp"
#include "expression/node.hpp"
#include "kernel/render.hpp"
#include "profile/library.hpp"
#include "runtime/command_list.hpp"
#include "runtime/shared_nodes.hpp"
#include "runtime/small_results.hpp"
#include "support/lru_cache.hpp"

namespace tilewright::detail {

/// As `TILEWRIGHT_PRECISION` says. Throws ValueError.
Precision default_precision();

struct QueueState {
  static constexpr size_t max_plans = 1024;
  /// A plan counts once more for each so many steps.
  static constexpr size_t steps_per_plan = 8;

  template <class... Arguments>
  explicit QueueState(const Arguments&... arguments) : commands(arguments...) {}

  driver::Queue commands;
  Precision precision = default_precision();
  std::map<std::pair<std::string, DType>, Candidate> overrides;
  support::LruCache<expression::GraphKey, runtime::CommandList, expression::GraphKey::Hash> plans{
      max_plans};
  /// That of the latest call, kept for its memory.
  expression::Trace trace;
  /// Zeros, for split sums; made at first need.
  driver::OwnedBuffer counters;
  /// See faults.hpp. Whether a kernel has had the record since it was last read.
  driver::OwnedBuffer fault;
  bool has_checked_indices = false;
};

struct ChoiceKey {
  const kernels::Template* tmpl;
  kernels::Problem problem;

  friend bool operator==(const ChoiceKey&, const ChoiceKey&) = default;
  struct Hash {
    size_t operator()(const ChoiceKey& key) const {
      return std::hash<double>()(key.problem.sizes.volume());
    }
  };
};

struct ContextState {
  static constexpr size_t max_failures = 1024;

  /// `described` is all that the context believes of the device.
  ContextState(const cl::Context& shared, const Device& chosen, core::DeviceInfo described);

  const kernels::Registry& templates() const { return profiles.templates(); }

  /// Makes every queue choose its parameters afresh.
  void forget_plans();

  const cl::Context context;
  const Device device;
  const core::DeviceInfo info;
  driver::BufferPool pool;

  /// Guards all below, and the context's nodes.
  std::mutex mutex;
  kernels::Renderer renderer;
  driver::ProgramCache programs;
  profile::Library profiles;
  /// Their first choices of late.
  support::LruCache<ChoiceKey, profile::Choice, ChoiceKey::Hash> choices{128};
  /// Never shrinks, so that buffers and handles can point into it.
  std::vector<std::unique_ptr<QueueState>> queues;
  /// The fingerprints of programs that failed to build, and of launches that were refused.
  support::LruCache<std::string, std::monostate> failed{max_failures};
  /// Whether each probe that has run has passed.
  std::map<std::string, bool> probes;
  runtime::SharedNodes shared_nodes;
  runtime::SmallResults small_results;
  /// See `lend_workspaces`.
  std::function<cl_mem(int64_t bytes)> lend_scratch;
  int64_t launches = 0;
  int64_t copies_to_host = 0;
  int64_t bytes_to_host = 0;
};

}  // namespace tilewright::detail
