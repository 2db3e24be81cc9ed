#include "tuner/workers/group.hpp"

#include <cmath>
#include <deque>

#include <fmt/core.h>

#include "core/device_info.hpp"
#include "support/scratch.hpp"
#include "tuner/measure/clock.hpp"

namespace tilewright::tuner {
namespace {

class LocalGroup : public WorkerGroup {
 public:
  LocalGroup(WorkerCommand command, const DeviceInfo& device, int builders)
      : grace_seconds_(command.grace_seconds), is_cpu_(device.is_cpu) {
    support::Environment& variables = command.environment;
    // Workers pass programs to each other through caches, which thousands of losers would flood.
    variables.insert({{"XDG_CACHE_HOME", scratch_.path().string()},
                      {"CUDA_CACHE_PATH", (scratch_.path() / "nvidia").string()},
                      {"CUDA_CACHE_MAXSIZE", "4000000000"},
                      {"TILEWRIGHT_DISK_CACHE",
                       device.quirks.contains(core::Quirk::compiles_again_for_binary) ? "0" : "1"},
                      {"TILEWRIGHT_RECORD", ""}});
    workers_.emplace_back(command);
    variables.emplace("POCL_AFFINITY", "0");  // Or builders would crowd on the first cores.
    for (int builder = 0; builder < builders; ++builder) workers_.emplace_back(command);
    workers_.front().start();
  }

  void send(size_t slot, const Request& request) override {
    workers_.at(slot).send(request, seconds_allowed(request));
  }

  void cancel(size_t slot) override { workers_.at(slot).cancel(); }

  std::optional<Answer> receive(int milliseconds) override {
    std::vector<const support::Channel*> channels;
    channels.reserve(workers_.size());
    for (const Worker& worker : workers_) channels.push_back(worker.awaited_channel());
    const std::vector<bool> readable = support::Channel::wait_for_any(channels, milliseconds);
    for (size_t slot = 0; slot < workers_.size(); ++slot) {
      Worker& worker = workers_[slot];
      const bool answered = readable[slot];
      if (!answered && !(worker.is_busy() && now() > worker.deadline())) continue;
      std::optional<Reply> reply = worker.collect(answered);
      if (!reply) continue;
      if (!reply->failure.empty()) scratch_.check_room();  // Or the candidate would get the blame.
      return Answer{slot, std::move(*reply)};
    }
    return std::nullopt;
  }

 private:
  double seconds_allowed(const Request& request) const {
    if (request.action == Action::build) return grace_seconds_ * std::sqrt(request.shapes.size());
    // As long as a very poor kernel takes for the work, several times over.
    double work = 0;
    for (const Sizes& sizes : request.shapes)
      work += sizes.volume() * static_cast<double>(request.candidates.size());
    return grace_seconds_ + work / (is_cpu_ ? 2e8 : 1e10);
  }

  double grace_seconds_;
  bool is_cpu_;
  support::Scratch scratch_;
  std::deque<Worker> workers_;
};

}  // namespace

std::unique_ptr<WorkerGroup> local_group(WorkerCommand command, const DeviceInfo& device,
                                         int builders) {
  // After the driver is loaded, since some put in handlers of their own.
  support::catch_interrupts();
  return std::make_unique<LocalGroup>(std::move(command), device, builders);
}

}  // namespace tilewright::tuner
