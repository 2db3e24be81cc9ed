#include <malloc.h>

#include <thread>

#include "support/windows/win32.hpp"
#include "tests/support/support.hpp"

// It needs windows.h before it.
#include <tlhelp32.h>

namespace tilewright::test {
namespace {

/// An interrupt passes only between processes that share a console.
[[maybe_unused]] const bool has_console = [] {
  if (DWORD process = 0; GetConsoleProcessList(&process, 1) > 0) return true;
  FreeConsole();
  return AllocConsole() != 0;
}();

}  // namespace

int64_t heap_bytes() {
  int64_t bytes = 0;
  for (_HEAPINFO block{}; _heapwalk(&block) == _HEAPOK;)
    bytes += block._useflag == _USEDENTRY ? block._size : 0;
  return bytes;
}

void end_after(int seconds) {
  std::thread([=] {
    Sleep(seconds * 1000);
    crash();
  }).detach();
}

void crash() {
  TerminateProcess(GetCurrentProcess(), EXCEPTION_ACCESS_VIOLATION);
  std::abort();
}

int crash_signal() { return static_cast<int>(EXCEPTION_ACCESS_VIOLATION); }

bool is_running(int process) {
  const support::Handle opened(OpenProcess(SYNCHRONIZE, FALSE, process));
  return opened && WaitForSingleObject(opened.get(), 0) == WAIT_TIMEOUT;
}

void kill_process(int process) {
  const support::Handle opened(OpenProcess(PROCESS_TERMINATE, FALSE, process));
  EXPECT_TRUE(TerminateProcess(opened.get(), crash_signal()));
}

// To a single group, Windows sends only Ctrl-Break, and Wine only Ctrl-C.
void interrupt_process(int process) {
  EXPECT_TRUE(GenerateConsoleCtrlEvent(CTRL_BREAK_EVENT, process) ||
              GenerateConsoleCtrlEvent(CTRL_C_EVENT, process));
}

int count_workers(int tune, const std::string&) {
  const support::Handle snapshot(CreateToolhelp32Snapshot(TH32CS_SNAPPROCESS, 0));
  PROCESSENTRY32W each{};
  each.dwSize = sizeof each;
  int count = 0;
  for (BOOL found = Process32FirstW(snapshot.get(), &each); found;
       found = Process32NextW(snapshot.get(), &each))
    count += each.th32ParentProcessID == static_cast<DWORD>(tune) ? 1 : 0;
  return count;
}

}  // namespace tilewright::test
