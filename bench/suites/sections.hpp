/// The parts of the benchmark. Each prints a table as it goes, and adds its rows to the results.
#pragma once

#include "bench/harness/run.hpp"

namespace bench {

// These measure in the run's current mode.

/// The suite's gemm, gemv, axpy and dot, the layers and attention's products, on every library.
void compare_with_peers(Run& run);
/// The suite's products with a bias and an activation, against the bare ones.
void measure_epilogue(Run& run);
/// The suite through CLBlast's interface, against the native API and the real CLBlast.
void measure_drop_in(Run& run);
/// Memory-bound expressions against a copy kernel.
void measure_bandwidth(Run& run);
/// Small cached calls against a bare launch.
void measure_latency(Run& run);
/// A profile's choice against its best finalist, on shapes that it never tuned.
void measure_choice(Run& run);

// These choose their own modes.

/// The errors of a product in every mode, on ordinary and extreme numbers.
void measure_accuracy(Run& run);
/// Scans against a peer's.
void measure_scan(Run& run);
/// Functors against the same built-in expressions.
void measure_functors(Run& run);

/// On a GPU or in a run of several modes, has child processes put the products in the disk cache.
void compile_products_ahead(Run& run);
/// What each of them does.
void compile_share_of_products(Run& run);
/// What a child process of `measure_choice` does: puts its share of the kernels in the disk cache.
void compile_for_choice(Run& run);

}  // namespace bench
