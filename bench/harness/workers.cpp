#include "bench/harness/workers.hpp"

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <optional>

namespace bench {
namespace {

// OpenCL does not survive a plain fork, so the program is started afresh.
std::optional<pid_t> start_self(std::vector<std::string> arguments,
                                const posix_spawn_file_actions_t* actions = nullptr) {
  arguments.insert(arguments.begin(), "tilewright-bench");
  std::vector<char*> argv(arguments.size() + 1);
  for (std::size_t i = 0; i < arguments.size(); ++i) argv[i] = arguments[i].data();
  pid_t child = 0;
  if (posix_spawn(&child, "/proc/self/exe", actions, nullptr, argv.data(), environ) != 0) {
    return std::nullopt;
  }
  return child;
}

bool succeeds(pid_t child) {
  int status = 0;
  return waitpid(child, &status, 0) == child && WIFEXITED(status) && WEXITSTATUS(status) == 0;
}

}  // namespace

int run_workers(int count, const std::vector<std::string>& arguments) {
  std::vector<pid_t> children;
  for (int index = 0; index < count; ++index) {
    std::vector<std::string> own = arguments;
    own.insert(own.end(), {"--jobs", std::to_string(count), "--worker", std::to_string(index)});
    if (const auto child = start_self(std::move(own))) children.push_back(*child);
  }
  int failed = count;
  for (pid_t child : children) failed -= succeeds(child) ? 1 : 0;
  return failed;
}

void run_silently(const std::vector<std::string>& arguments) {
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, "/dev/null", O_WRONLY, 0);
  const auto child = start_self(arguments, &actions);
  posix_spawn_file_actions_destroy(&actions);
  if (child) succeeds(*child);
}

}  // namespace bench
