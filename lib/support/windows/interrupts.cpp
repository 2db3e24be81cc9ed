#include "support/interrupts.hpp"

#include <atomic>

#include "support/windows/win32.hpp"

namespace tilewright::support {
namespace {

std::atomic<bool> interrupted = false;

/// Runs on a thread of its own.
BOOL WINAPI note_interrupt(DWORD event) {
  interrupted = true;
  // When its console closes, a process lives until this returns, for a few seconds at most.
  if (event != CTRL_C_EVENT && event != CTRL_BREAK_EVENT) Sleep(INFINITE);
  return TRUE;
}

}  // namespace

void catch_interrupts() {
  SetConsoleCtrlHandler(note_interrupt, TRUE);
  SetConsoleCtrlHandler(nullptr, FALSE);  // A process may be started with Ctrl-C switched off.
}

bool is_interrupted() { return interrupted; }
void forget_interrupt() { interrupted = false; }
void ignore_closed_pipes() {}  // They raise no signal here.

}  // namespace tilewright::support
