// What the tests need of the operating system, beyond lib/support.
#pragma once

#include <cstdint>
#include <string>

namespace tilewright::test {

#ifdef _WIN32
constexpr bool on_windows = true;
#else
constexpr bool on_windows = false;
#endif

/// The host memory that the process has allocated; 0 under a sanitizer.
int64_t heap_bytes();

/// Ends this process after so long, with a failure.
void end_after(int seconds);
/// Ends this process as a crash does, but leaves no core file.
[[noreturn]] void crash();
/// The `ExitStatus::signal` of such a process.
int crash_signal();

bool is_running(int process);
/// Ends it with no warning.
void kill_process(int process);
/// As Ctrl-C does. On Windows it must have been started with `has_own_group`.
void interrupt_process(int process);

/// The live processes that a `tune` has started. POSIX knows them, and their own children, by
/// their caches, which are under `scratch`. Windows knows them by their parent.
int count_workers(int tune, const std::string& scratch);

}  // namespace tilewright::test
