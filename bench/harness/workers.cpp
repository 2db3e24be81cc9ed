#include "bench/harness/workers.hpp"

#include <unistd.h>

#include <deque>

#include "support/process.hpp"

namespace bench {
namespace {

using tilewright::support::Process;

std::vector<std::string> own_command(std::vector<std::string> arguments) {
  arguments.insert(arguments.begin(), tilewright::support::own_program());
  return arguments;
}

}  // namespace

int run_workers(int count, const std::vector<std::string>& arguments) {
  std::deque<Process> children;
  for (int index = 0; index < count; ++index) {
    std::vector<std::string> own = own_command(arguments);
    own.insert(own.end(), {"--jobs", std::to_string(count), "--worker", std::to_string(index)});
    children.emplace_back(std::move(own));
  }
  int failed = 0;
  for (Process& child : children) failed += child.wait().succeeded() ? 0 : 1;
  return failed;
}

void run_silently(const std::vector<std::string>& arguments) {
  Process(own_command(arguments), {.redirections = {{STDOUT_FILENO, "/dev/null"}}}).wait();
}

}  // namespace bench
