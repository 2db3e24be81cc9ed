// Keeps OpenCL safe at the two moments when a process changes under it: fork and exit.
#pragma once

namespace tilewright::driver {

class Queue;

/// Call before any use of OpenCL. Throws DeviceError in a child that was forked after the first
/// call, and on Windows late in the exit: the driver's threads are gone, and a command would hang.
void enter_opencl();

/// False in such a child, and once the program is exiting, when parts of the driver may be gone.
/// OpenCL objects are then left for the system to free.
bool may_release();

/// A queue between these two calls is drained when the program exits, before static objects are
/// destroyed: a driver may still be compiling or running a kernel with some of them.
void drain_at_exit(Queue& queue);
void forget_at_exit(Queue& queue);

}  // namespace tilewright::driver
