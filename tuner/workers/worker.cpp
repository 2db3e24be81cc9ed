#include "tuner/workers/worker.hpp"

#include <fcntl.h>
#include <spawn.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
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

std::vector<char*> c_strings(std::vector<std::string>& strings) {
  std::vector<char*> pointers;
  pointers.reserve(strings.size() + 1);
  for (std::string& each : strings) pointers.push_back(each.data());
  pointers.push_back(nullptr);
  return pointers;
}

std::vector<std::string> with_own_environment(std::vector<std::string> variables) {
  for (char** at = environ; *at != nullptr; ++at) {
    const std::string_view name(*at, std::strcspn(*at, "=") + 1);
    if (std::none_of(variables.begin(), variables.end(),
                     [&](const std::string& each) { return each.starts_with(name); })) {
      variables.emplace_back(*at);
    }
  }
  return variables;
}

}  // namespace

void Worker::start() {
  if (process_ >= 0) return;
  std::array<int, 2> ends{};
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0) {
    throw Error(fmt::format("cannot make a socket for a worker: {}", std::strerror(errno)));
  }
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, ends[1], worker_socket);
  posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, "/dev/null", O_WRONLY, 0);
  if (!support::logging()) posix_spawn_file_actions_adddup2(&actions, STDOUT_FILENO, STDERR_FILENO);
  // Its own process group keeps Ctrl-C, which would look like a crash, from reaching it.
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP);

  std::vector<std::string> environment = with_own_environment(command_.environment);
  const int status =
      posix_spawn(&process_, command_.arguments.front().c_str(), &actions, &attributes,
                  c_strings(command_.arguments).data(), c_strings(environment).data());
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&actions);
  close(ends[1]);
  if (status != 0) {
    close(ends[0]);
    process_ = -1;
    throw Error(fmt::format("cannot start a worker: {}: {}", command_.arguments.front(),
                            std::strerror(status)));
  }
  socket_ = ends[0];
}

int Worker::stop() {
  if (process_ < 0) return 0;
  kill(-process_, SIGKILL);  // With any linker that the driver has started.
  int status = 0;
  while (waitpid(process_, &status, 0) < 0 && errno == EINTR) {
  }
  close(std::exchange(socket_, -1));
  process_ = -1;
  is_ready_ = false;
  return status;
}

void Worker::send(const Request& request, double seconds_allowed) {
  request_ = encode(request);
  seconds_allowed_ = seconds_allowed;
  forward();
}

void Worker::cancel() {
  if (is_busy()) stop();
  request_.clear();
}

/// Passes the request on as soon as the process is ready for it.
void Worker::forward() {
  start();
  deadline_ = now() + (is_ready_ ? seconds_allowed_ : seconds_to_start);
  if (is_ready_) send_line(socket_, request_);  // If the worker is gone, `collect` finds out.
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
  const int status = stop();
  if (++failed_starts_ < max_failed_starts) return;
  if (!line) {
    cause =
        fmt::format("{} {}; TILEWRIGHT_LOG=1 shows what it prints", command_.arguments.front(),
                    WIFSIGNALED(status) ? fmt::format("crashed ({})", strsignal(WTERMSIG(status)))
                                        : fmt::format("exited with code {}", WEXITSTATUS(status)));
  }
  throw Error("cannot start a worker: " + cause);
}

std::optional<Reply> Worker::collect(bool readable) {
  if (!is_ready_) {
    collect_handshake(readable);
    forward();
    return std::nullopt;
  }
  request_.clear();
  const auto line = readable ? receive_line(socket_) : std::nullopt;
  if (line) {
    Reply reply = decode_reply(*line);
    // A failed kernel may have left the context, or memory, in any state.
    if (!reply.failure.empty()) stop();
    return reply;
  }
  const int status = stop();
  if (!readable) return Reply{"it hung, and its worker was stopped", FailureKind::timeout};
  if (WIFSIGNALED(status))
    return Reply{fmt::format("it crashed its worker ({})", strsignal(WTERMSIG(status)))};
  return Reply{fmt::format("its worker exited with code {}", WEXITSTATUS(status))};
}

}  // namespace tilewright::tuner
