/// The parts of the benchmark. Each prints a table as it goes, and adds its rows to the results.
#pragma once

#include "bench/run.hpp"

namespace bench {

/// The suite's gemm, gemv, axpy and dot, on every library.
void compare_with_peers(Run& run);
/// Memory-bound expressions against a copy kernel.
void measure_bandwidth(Run& run);
/// Small cached calls against a bare launch.
void measure_latency(Run& run);
/// A profile's choice against its best finalist, on shapes that it never tuned.
void measure_choice(Run& run);
/// What a child process of `measure_choice` does: puts its share of the kernels in the disk cache.
void compile_for_choice(Run& run);

}  // namespace bench
