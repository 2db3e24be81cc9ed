#include "support/lifetime.hpp"

#include <atomic>
#include <cstdlib>

#include "support/windows/win32.hpp"

// Microsoft documents it, but no header declares it.
extern "C" __declspec(dllimport) BOOLEAN NTAPI RtlDllShutdownInProgress();

namespace tilewright::support {
namespace {

std::atomic<void (*)()> exit_action = nullptr;

int run_exit_action() {
  exit_action.load()();
  return 0;
}

}  // namespace

ThreadLoss thread_loss() {
  return RtlDllShutdownInProgress() ? ThreadLoss::exit : ThreadLoss::none;
}

void set_exit_action(void (*action)()) {
  if (exit_action.exchange(action) != nullptr) return;
  // A DLL's `atexit` handlers run when the driver's threads are gone. MinGW's `_onexit` adds to the
  // program's handlers, which run before that. So this DLL must stay loaded.
  HMODULE own = nullptr;
  GetModuleHandleExW(GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS | GET_MODULE_HANDLE_EX_FLAG_PIN,
                     reinterpret_cast<const wchar_t*>(&exit_action), &own);
  _onexit(run_exit_action);
}

}  // namespace tilewright::support
