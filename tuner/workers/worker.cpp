#include "tuner/workers/worker.hpp"

#include <utility>

#include <fmt/core.h>
#include <tilewright/error.hpp>

#include "support/log.hpp"
#include "tuner/measure/clock.hpp"
#include "tuner/workers/protocol.hpp"

namespace tilewright::tuner {
namespace {

constexpr double seconds_to_start = 60;
/// A GPU may refuse a context for a moment, while it clears up after a worker that was killed.
constexpr int max_failed_starts = 3;

support::ProcessOptions options_for(const WorkerCommand& command, const support::Channel& channel) {
  // Its own process group keeps Ctrl-C, which would look like a crash, from reaching it.
  support::ProcessOptions options{
      command.environment, {{support::standard_output, support::null_device()}}, true, &channel};
  options.environment.merge(support::own_environment());
  if (!support::logging())
    options.redirections.push_back({support::standard_error, support::standard_output});
  return options;
}

}  // namespace

void Worker::start() {
  if (process_) return;
  try {
    auto [own, workers] = support::Channel::make_pair();
    process_.emplace(command_.arguments, options_for(command_, workers));
    channel_.emplace(std::move(own));
  } catch (const Error& error) {
    throw Error(fmt::format("cannot start a worker: {}", error.what()));
  }
}

support::ExitStatus Worker::stop() {
  if (!process_) return {};
  const support::ExitStatus status =
      process_->kill();  // With any linker that the driver has started.
  process_.reset();
  channel_.reset();
  is_ready_ = false;
  sent_.clear();
  return status;
}

void Worker::send(const Request& request, double seconds_allowed) {
  request_ = request;
  seconds_allowed_ = seconds_allowed;
  forward();
}

void Worker::cancel() {
  if (is_busy()) stop();
  request_.reset();
}

/// Passes the request on as soon as the process is ready for it.
void Worker::forward() {
  start();
  deadline_ = now() + (is_ready_ ? seconds_allowed_ : seconds_to_start);
  if (!is_ready_ || !request_) return;
  const bool is_news = request_->tmpl->declaration && sent_.insert(request_->tmpl).second;
  // If the worker is gone, `collect` finds out.
  channel_->send_line(is_news ? encode_with_declaration(*request_) : encode(*request_));
}

void Worker::collect_handshake(bool readable) {
  if (!readable) {
    stop();
    throw Error(fmt::format("cannot start a worker: it did not reach the device in {} s",
                            seconds_to_start));
  }
  const auto line = channel_->receive_line();
  std::string cause = line ? decode_reply(*line).failure : "";
  is_ready_ = line && cause.empty();
  if (is_ready_) {
    failed_starts_ = 0;
    return;
  }
  const support::ExitStatus status = stop();
  if (++failed_starts_ < max_failed_starts) return;
  if (!line) {
    cause = fmt::format("{} {}; TILEWRIGHT_LOG=1 shows what it prints", command_.arguments.front(),
                        status.describe());
  }
  throw Error("cannot start a worker: " + cause);
}

std::optional<Reply> Worker::collect(bool readable) {
  if (!is_ready_) {
    collect_handshake(readable);
    forward();
    return std::nullopt;
  }
  request_.reset();
  const auto line = readable ? channel_->receive_line() : std::nullopt;
  if (line) {
    Reply reply = decode_reply(*line);
    // A failed kernel may have left the context, or memory, in any state.
    if (!reply.failure.empty()) stop();
    return reply;
  }
  const support::ExitStatus status = stop();
  if (!readable) return Reply{"it hung, and its worker was stopped", FailureKind::timeout};
  if (status.signal != 0)
    return Reply{fmt::format("it crashed its worker ({})", status.signal_name())};
  return Reply{fmt::format("its worker exited with code {}", status.code)};
}

}  // namespace tilewright::tuner
