/// The libraries that Tilewright is compared with.
#pragma once

#include <string>
#include <vector>

#include "bench/harness/run.hpp"

namespace bench {

// Each is defined only if the build found the peer, and throws if it cannot run here in that mode.

// These run gemm, in batches too, gemv, axpy and dot. Only cuBLAS runs a bias and ReLU.
Contender load_cublas(const tw::Context& context, const Mode& mode);
Contender load_clblast(const tw::Context& context, const Mode& mode);
Contender load_openblas(const tw::Context& context, const Mode& mode);
/// Tilewright behind CLBlast's interface.
Contender load_drop_in(const tw::Context& context, const Mode& mode);

// Whatever the problem and the mode, these give the running sums of an int32 or float32 input.
Contender load_cub(const tw::Context& context, const Mode& mode);
Contender load_standard_scan(const tw::Context& context, const Mode& mode);

/// The fastest BLAS for the suite's kind of device.
inline const char* vendor_blas(const Run& run) { return run.gpu_suite() ? "cublas" : "openblas"; }

/// Adds "drop-in", or a peer if --peers wants it. Prints why if it does not load.
void add_peer(std::vector<Contender>& libraries, const std::string& name, const Run& run);

}  // namespace bench
