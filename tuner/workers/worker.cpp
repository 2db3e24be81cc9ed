#include "tuner/workers/worker.hpp"

#include <sys/socket.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <cstring>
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

support::ProcessOptions options_for(const WorkerCommand& command, int socket) {
  // Its own process group keeps Ctrl-C, which would look like a crash, from reaching it.
  support::ProcessOptions options{
      command.environment, {{worker_socket, socket}, {STDOUT_FILENO, "/dev/null"}}, true};
  options.environment.merge(support::own_environment());
  if (!support::logging()) options.redirections.push_back({STDERR_FILENO, STDOUT_FILENO});
  return options;
}

}  // namespace

void Worker::start() {
  if (process_) return;
  std::array<int, 2> ends{};
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0) {
    throw Error(fmt::format("cannot make a socket for a worker: {}", std::strerror(errno)));
  }
  try {
    process_.emplace(command_.arguments, options_for(command_, ends[1]));
  } catch (const Error& error) {
    for (const int end : ends) close(end);
    throw Error(fmt::format("cannot start a worker: {}", error.what()));
  }
  close(ends[1]);
  socket_ = ends[0];
}

support::ExitStatus Worker::stop() {
  if (!process_) return {};
  const support::ExitStatus status =
      process_->kill();  // With any linker that the driver has started.
  process_.reset();
  close(std::exchange(socket_, -1));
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
  send_line(socket_, is_news ? encode_with_declaration(*request_) : encode(*request_));
}

void Worker::collect_handshake(bool readable) {
  if (!readable) {
    stop();
    throw Error(fmt::format("cannot start a worker: it did not reach the device in {} s",
                            seconds_to_start));
  }
  const auto line = receive_line(socket_);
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
  const auto line = readable ? receive_line(socket_) : std::nullopt;
  if (line) {
    Reply reply = decode_reply(*line);
    // A failed kernel may have left the context, or memory, in any state.
    if (!reply.failure.empty()) stop();
    return reply;
  }
  const support::ExitStatus status = stop();
  if (!readable) return Reply{"it hung, and its worker was stopped", FailureKind::timeout};
  if (status.signal != 0)
    return Reply{fmt::format("it crashed its worker ({})", strsignal(status.signal))};
  return Reply{fmt::format("its worker exited with code {}", status.code)};
}

}  // namespace tilewright::tuner
