// The moments at which a process changes under its libraries: fork and exit.
#pragma once

namespace tilewright::support {

/// What has taken a process's other threads from it.
enum class ThreadLoss {
  none,
  /// It is a child that was forked after the first call of `thread_loss`.
  fork,
  /// Windows ends them before it destroys the static objects of DLLs.
  exit,
};
ThreadLoss thread_loss();

/// Has `action` called when the program exits, before the static objects that a driver has made are
/// destroyed. There is one such action, which may run twice. Give it after a call of the driver,
/// and on each thread that makes one.
void set_exit_action(void (*action)());

}  // namespace tilewright::support
