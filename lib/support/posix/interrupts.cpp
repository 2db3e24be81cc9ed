#include "support/interrupts.hpp"

#include <csignal>
#include <initializer_list>

namespace tilewright::support {
namespace {

volatile std::sig_atomic_t interrupted = 0;

}  // namespace

void catch_interrupts() {
  for (const int signal : {SIGINT, SIGTERM, SIGUSR1, SIGHUP, SIGPIPE}) {
    const auto before = std::signal(signal, [](int) { interrupted = 1; });
    if (signal == SIGHUP && before == SIG_IGN) std::signal(signal, SIG_IGN);  // Under nohup.
  }
  std::signal(SIGXFSZ, SIG_IGN);  // The write then fails, as on a full disk.
}

bool is_interrupted() { return interrupted != 0; }
void forget_interrupt() { interrupted = 0; }
void ignore_closed_pipes() { std::signal(SIGPIPE, SIG_IGN); }

}  // namespace tilewright::support
