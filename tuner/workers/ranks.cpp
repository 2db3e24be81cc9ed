#include "tuner/workers/ranks.hpp"

#include <thread>

#include <fmt/core.h>

#include "runtime/step_text.hpp"
#include "support/host.hpp"
#include "support/paths.hpp"
#include "tuner/measure/clock.hpp"
#include "tuner/workers/messages.hpp"
#include "tuner/workload/steps.hpp"

namespace tilewright::tuner {
namespace {

/// What a rank first tells rank 0.
struct Handshake {
  std::string host;
  std::string device_name;
  /// Equal for devices whose timings can stand for each other's.
  std::string device_kind;
  std::string device_key;
  std::string kernels;
  std::string purpose;
  size_t builders = 0;
};
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Handshake, host, device_name, device_kind, device_key, kernels,
                                   purpose, builders)

Handshake handshake_of(const Options& options, const TargetDevice& target) {
  const auto& [vendor, architecture, name] = target.info.identity;
  return {support::host_name(),
          fmt::format("{} ({} compute units)", target.info.name, target.info.compute_units),
          fmt::format("{} {} {} {}", vendor, architecture, name, target.info.compute_units),
          target.device_key,
          kernel_source_fingerprint(options.templates),
          purpose_of(options),
          static_cast<size_t>(target.jobs)};
}

void check_alike(const Handshake& own, const Handshake& other, int rank) {
  const std::string who = fmt::format("rank {} on {}", rank, other.host);
  if (other.device_kind != own.device_kind) {
    throw Error(
        fmt::format("the ranks' devices differ: rank 0 on {} has {}, and {} has {}; tune "
                    "each kind apart",
                    own.host, own.device_name, who, other.device_name));
  }
  if (other.kernels != own.kernels)
    throw Error(fmt::format("{} runs a build of tune with other kernels than rank 0's", who));
  if (other.purpose != own.purpose) {
    throw Error(
        fmt::format("{} was asked to tune something other than rank 0 was; give --no-mpi "
                    "to let each rank tune alone",
                    who));
  }
}

/// Each request has a ticket, by which a late answer to one that was cancelled is known.
class RemoteGroup : public WorkerGroup {
 public:
  RemoteGroup(Cluster& cluster, int rank) : cluster_(cluster), rank_(rank) {}

  Handshake await_handshake() {
    for (;;) {
      if (const auto message = next_message()) return message->get<Handshake>();
      check_interrupt();
      std::this_thread::sleep_for(std::chrono::milliseconds(1));
    }
  }

  void send(size_t slot, const Request& request) override {
    cluster_.send(rank_,
                  to_line({{"slot", slot}, {"ticket", ++tickets_[slot]}, {"request", request}}));
  }

  void cancel(size_t slot) override {
    cluster_.send(rank_, to_line({{"slot", slot}, {"ticket", ++tickets_[slot]}}));
  }

  std::optional<Answer> receive(int) override {
    const auto message = next_message();
    if (!message) return std::nullopt;
    const auto slot = message->at("slot").get<size_t>();
    if (message->at("ticket") != tickets_[slot]) return std::nullopt;
    return Answer{slot, message->at("reply").get<Reply>()};
  }

 private:
  std::optional<Message> next_message() {
    const std::optional<std::string> text = cluster_.receive(rank_);
    if (cluster_.has_left(rank_)) throw Error(fmt::format("rank {} has left", rank_));
    if (!text) return std::nullopt;
    Message message = Message::parse(*text);
    if (!message.contains("error")) return message;
    throw Error(fmt::format("rank {} on {}: {}", rank_, message.at("host").get<std::string>(),
                            message.at("error").get<std::string>()));
  }

  Cluster& cluster_;
  int rank_;
  std::map<size_t, uint64_t> tickets_;
};

/// Interrupts are left to rank 0, which needs the workers a little longer.
void relay(WorkerGroup& group, Cluster& cluster, const Registry& templates) {
  std::map<size_t, Message> tickets;
  while (!cluster.has_left(0)) {
    while (const std::optional<std::string> text = cluster.receive(0)) {
      const Message message = Message::parse(*text);
      const auto slot = message.at("slot").get<size_t>();
      tickets[slot] = message.at("ticket");
      if (message.contains("request")) {
        group.send(slot, read_request(message.at("request"), templates));
      } else {
        group.cancel(slot);
      }
    }
    if (const std::optional<Answer> answer = group.receive(1)) {
      cluster.send(0, to_line({{"slot", answer->slot},
                               {"ticket", tickets[answer->slot]},
                               {"reply", answer->reply}}));
    }
  }
}

}  // namespace

std::optional<Declarations> share_declarations(const Preamble& preamble, Cluster* cluster) {
  Declarations declarations;
  if (cluster != nullptr && cluster->rank_info().rank > 0) {
    std::optional<std::string> text;
    while (!(text = cluster->receive(0))) {
      if (cluster->has_left(0)) return std::nullopt;
      std::this_thread::sleep_for(std::chrono::milliseconds(1));
    }
    for (const Message& each : Message::parse(*text))
      declarations.push_back(runtime::read_declaration_text(each.get<std::string>()));
    return declarations;
  }
  for (const std::string& file : preamble.files)
    declarations.push_back(kernels::read_declaration(support::to_path(file)).text);
  for (kernels::DeclarationText& text : recorded_declarations(preamble.workloads, declarations))
    declarations.push_back(std::move(text));
  Message all = Message::array();
  for (const kernels::DeclarationText& text : declarations)
    all.push_back(runtime::write_declaration(text));
  for (int rank = 1; cluster != nullptr && rank < cluster->rank_info().ranks; ++rank)
    cluster->send(rank, to_line(all));
  return declarations;
}

WorkerPool start_pool_on_ranks(const Options& options, const TargetDevice& target,
                               const WorkerCommand& worker, Cluster* cluster) {
  std::vector<RankWorkers> ranks;
  ranks.push_back(target.start_workers(worker));
  for (int rank = 1; cluster != nullptr && rank < cluster->rank_info().ranks; ++rank) {
    auto group = std::make_unique<RemoteGroup>(*cluster, rank);
    const Handshake handshake = group->await_handshake();
    check_alike(handshake_of(options, target), handshake, rank);
    ranks.push_back({std::move(group), handshake.device_key, handshake.builders});
  }
  return {std::move(ranks), target.info.is_cpu};
}

void serve_rank_zero(const Options& options, const WorkerCommand& worker, Cluster& cluster) {
  try {
    const TargetDevice target(options, cluster.rank_info());
    const RankWorkers workers = target.start_workers(worker);
    cluster.send(0, to_line(handshake_of(options, target)));
    relay(*workers.group, cluster, options.templates);
  } catch (const std::exception& error) {
    cluster.send(0, to_line({{"host", support::host_name()}, {"error", error.what()}}));
  }
}

}  // namespace tilewright::tuner
