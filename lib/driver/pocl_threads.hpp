// Steadier timings on PoCL, for programs that measure.
#pragma once

namespace tilewright::driver {

/// Has PoCL keep each of its threads on a core of its own, here and in child processes, unless the
/// user has set POCL_AFFINITY. Call it before the first use of OpenCL.
void pin_pocl_threads();

}  // namespace tilewright::driver
