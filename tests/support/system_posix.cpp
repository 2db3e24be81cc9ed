#include <malloc.h>
#include <unistd.h>

#include <csignal>

#include "support/text.hpp"
#include "tests/support/support.hpp"

namespace tilewright::test {

int64_t heap_bytes() {
  const auto heap = mallinfo2();
  return static_cast<int64_t>(heap.uordblks + heap.hblkhd);
}

void end_after(int seconds) { alarm(seconds); }

void crash() {
  std::raise(SIGKILL);
  std::abort();
}

int crash_signal() { return SIGKILL; }

// A process that has ended, and that nobody has waited for, has no command line.
bool is_running(int process) {
  return !read_text("/proc/" + std::to_string(process) + "/cmdline").empty();
}

void kill_process(int process) { kill(process, SIGKILL); }
void interrupt_process(int process) { kill(process, SIGINT); }

int count_workers(int, const std::string& scratch) {
  int count = 0;
  for (const auto& each : std::filesystem::directory_iterator("/proc")) {
    if (support::parse_integer(each.path().filename().string()) &&
        contains(read_text(each.path() / "environ"), {"XDG_CACHE_HOME=" + scratch}))
      ++count;
  }
  return count;
}

}  // namespace tilewright::test
