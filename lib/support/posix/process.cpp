#include "support/process.hpp"

#include <fcntl.h>
#include <spawn.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <cstring>

#include <fmt/core.h>
#include <tilewright/error.hpp>

#include "support/posix/descriptors.hpp"

namespace tilewright::support {
namespace {

/// With a null pointer at the end.
std::vector<char*> c_strings(std::vector<std::string>& strings) {
  std::vector<char*> pointers(strings.size() + 1);
  for (size_t at = 0; at < strings.size(); ++at) pointers[at] = strings[at].data();
  return pointers;
}

void add(posix_spawn_file_actions_t& actions, const Redirection& redirection) {
  if (const auto* const file = std::get_if<std::filesystem::path>(&redirection.to)) {
    const int flags = redirection.stream == STDIN_FILENO ? O_RDONLY : O_WRONLY | O_CREAT;
    posix_spawn_file_actions_addopen(&actions, redirection.stream, file->c_str(), flags, 0666);
  } else {
    posix_spawn_file_actions_adddup2(&actions, std::get<int>(redirection.to), redirection.stream);
  }
}

}  // namespace

std::filesystem::path own_program() { return std::filesystem::read_symlink("/proc/self/exe"); }

int own_process_id() { return getpid(); }

void die_with_parent() { prctl(PR_SET_PDEATHSIG, SIGKILL); }

std::filesystem::path null_device() { return "/dev/null"; }

std::string ExitStatus::signal_name() const { return strsignal(signal); }

struct Process::Native {
  bool has_own_group = false;
};

Process::Process(std::vector<std::string> command, const ProcessOptions& options)
    : native_(new Native{options.has_own_group}) {
  std::vector<std::string> variables;
  variables.reserve(options.environment.size());
  for (const auto& [name, value] : options.environment)
    variables.push_back(fmt::format("{}={}", name, value));

  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  if (options.channel != nullptr)
    posix_spawn_file_actions_adddup2(&actions, options.channel->native(), channel_descriptor);
  for (const Redirection& redirection : options.redirections) add(actions, redirection);
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  if (options.has_own_group) posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP);
  const int failure = posix_spawnp(&id_, command.front().c_str(), &actions, &attributes,
                                   c_strings(command).data(), c_strings(variables).data());
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&actions);
  if (failure != 0) {
    throw Error(fmt::format("{}: cannot run: {}", command.front(),
                            std::generic_category().message(failure)));
  }
}

Process::~Process() { kill(); }

ExitStatus Process::wait() {
  if (status_) return *status_;
  int status = W_EXITCODE(255, 0);  // It stays so if the process is not there to wait for.
  while (waitpid(id_, &status, 0) < 0 && errno == EINTR) {
  }
  status_ = WIFSIGNALED(status) ? ExitStatus{0, WTERMSIG(status)} : ExitStatus{WEXITSTATUS(status)};
  return *status_;
}

ExitStatus Process::kill() {
  if (!status_) ::kill(native_->has_own_group ? -id_ : id_, SIGKILL);
  return wait();
}

}  // namespace tilewright::support
