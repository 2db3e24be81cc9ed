#include <algorithm>

#include <tilewright/context.hpp>
#include <tilewright/error.hpp>

#include "driver/devices.hpp"
#include "driver/process.hpp"
#include "profile/reader.hpp"
#include "runtime/session.hpp"
#include "runtime/state.hpp"
#include "support/paths.hpp"

namespace tilewright {

using detail::ContextState;
using detail::Internals;
using detail::QueueState;
using driver::query;
using runtime::Session;

namespace {

/// The contexts that are alive, so that adopting an OpenCL context twice gives arrays that mix.
struct Known {
  struct Item {
    cl_context context;
    cl_command_queue default_queue;
    std::weak_ptr<ContextState> state;
  };
  std::recursive_mutex mutex;
  std::vector<Item> items;
  std::optional<Context> default_context;
};

Known& known() {
  driver::enter_opencl();
  static auto& instance = *new Known;  // Never destroyed: drivers may be gone by then.
  return instance;
}

/// A null `queue` matches any.
std::shared_ptr<ContextState> find_state(cl_context context, cl_command_queue queue) {
  for (const Known::Item& item : known().items) {
    if (item.context != context || (queue != nullptr && item.default_queue != queue)) continue;
    if (auto state = item.state.lock()) return state;
  }
  return nullptr;
}

std::shared_ptr<ContextState> make_state(const cl::Context& context, const Device& device,
                                         std::unique_ptr<QueueState> queue) {
  const auto destroy = [](ContextState* dead) {
    if (driver::may_release()) delete dead;
  };
  std::shared_ptr<ContextState> state(new ContextState(context, device, driver::describe(device)),
                                      destroy);
  const std::lock_guard lock(known().mutex);
  std::erase_if(known().items, [](const Known::Item& item) { return item.state.expired(); });
  known().items.push_back({context(), queue->commands.native(), state});
  state->queues.push_back(std::move(queue));
  return state;
}

std::unique_ptr<QueueState> make_queue(const cl::Context& context, const Device& device,
                                       QueueOptions options) {
  return std::make_unique<QueueState>(context, cl::Device(device.native(), true),
                                      options.profiling);
}

}  // namespace

ContextState::ContextState(const cl::Context& shared, const Device& chosen,
                           core::DeviceInfo described)
    : context(shared),
      device(chosen),
      info(std::move(described)),
      pool(shared(), info),
      programs(shared, cl::Device(chosen.native(), true), info),
      profiles(info) {}

void ContextState::forget_plans() {
  choices.clear();
  for (const auto& queue : queues) queue->plans.clear();
}

Context::Context(const Device& device, QueueOptions options) {
  const std::lock_guard lock(known().mutex);
  cl_int status = CL_SUCCESS;
  const cl::Context context(cl::Device(device.native(), true), nullptr, nullptr, nullptr, &status);
  driver::check(status, "making a context");
  state_ = make_state(context, device, make_queue(context, device, options));
}

Context Context::adopt(cl_context context, QueueOptions options) {
  if (context == nullptr) throw ValueError("adopt: the context is null");
  const std::lock_guard lock(known().mutex);
  if (auto state = find_state(context, nullptr)) return Context(std::move(state));
  const cl::Context shared(context, true);
  const Device device(query<CL_CONTEXT_DEVICES>(shared).at(0)());
  return Context(make_state(shared, device, make_queue(shared, device, options)));
}

Context Context::adopt(cl_command_queue queue) {
  if (queue == nullptr) throw ValueError("adopt: the queue is null");
  const std::lock_guard lock(known().mutex);
  const cl::CommandQueue shared(queue, true);
  const cl::Context context = query<CL_QUEUE_CONTEXT>(shared);
  if (auto state = find_state(context(), queue)) return Context(std::move(state));
  return Context(make_state(context, Device(query<CL_QUEUE_DEVICE>(shared)()),
                            std::make_unique<QueueState>(queue)));
}

Device Context::device() const { return state_->device; }

cl_context Context::native() const { return state_->context(); }

Queue Context::queue() const {
  const Session session(*this, "queue");
  return Internals::make_queue(*this, session.site().queue);
}

std::vector<Queue> Context::queues() const {
  const Session session(*this, "queues");
  std::vector<Queue> all;
  for (const auto& queue : state_->queues) all.push_back(Internals::make_queue(*this, *queue));
  return all;
}

Queue Context::add_queue(QueueOptions options) const {
  const Session session(*this, "add_queue");
  state_->queues.push_back(make_queue(state_->context, state_->device, options));
  return Internals::make_queue(*this, *state_->queues.back());
}

Queue Context::adopt_queue(cl_command_queue queue) const {
  if (queue == nullptr) throw ValueError("adopt_queue: the queue is null");
  const Session session(*this, "adopt_queue");
  for (const auto& each : state_->queues) {
    if (each->commands.native() == queue) return Internals::make_queue(*this, *each);
  }
  const cl::CommandQueue shared(queue, true);
  if (query<CL_QUEUE_CONTEXT>(shared)() != native() ||
      query<CL_QUEUE_DEVICE>(shared)() != device().native()) {
    throw ValueError("adopt_queue: the queue belongs to another context or device");
  }
  state_->queues.push_back(std::make_unique<QueueState>(queue));
  return Internals::make_queue(*this, *state_->queues.back());
}

void Context::synchronize() const {
  for (const Queue& queue : queues()) queue.synchronize();
}

void Context::load_profile(const std::string& file_or_folder) const {
  const Session session(*this, "load_profile");
  state_->profiles.load(support::to_path(file_or_folder));
  state_->forget_plans();
}

void Context::load_profile_json(std::string_view text) const {
  const Session session(*this, "load_profile_json");
  state_->profiles.load(profile::parse_profile(text, "loaded from text", state_->templates()));
  state_->forget_plans();
}

void Context::search_profiles(bool enabled) const {
  const Session session(*this, "search_profiles");
  state_->profiles.search(enabled);
  state_->forget_plans();
}

void Context::load_kernels(const std::string& folder) const {
  const Session session(*this, "load_kernels");
  state_->programs.add_folder(support::to_path(folder));
}

Statistics Context::statistics() const {
  const Session session(*this, "statistics");
  return {state_->launches,          state_->programs.compiles(),
          state_->programs.loads(),  state_->pool.bytes_in_use(),
          state_->pool.bytes_idle(), state_->copies_to_host,
          state_->bytes_to_host};
}

void Context::release_memory() const {
  const Session session(*this, "release_memory");
  for (const auto& queue : state_->queues) {
    queue->counters.reset();
    // A record that is yet to be read may hold a fault.
    if (!queue->has_checked_indices) queue->fault.reset();
  }
  state_->pool.clear();
}

void Context::clear_caches() const {
  const Session session(*this, "clear_caches");
  state_->forget_plans();
  state_->programs.clear();
  state_->failed.clear();
  state_->pool.clear();
}

Context default_context() {
  const std::lock_guard lock(known().mutex);
  if (!known().default_context) known().default_context = Context(default_device());
  return *known().default_context;
}

void set_default_context(const Context& context) {
  const std::lock_guard lock(known().mutex);
  known().default_context = context;
}

}  // namespace tilewright
