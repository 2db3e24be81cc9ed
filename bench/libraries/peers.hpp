/// The libraries that Tilewright is compared with. Each runs gemm, gemv, axpy and dot.
#pragma once

#include <set>
#include <string>
#include <vector>

#include <tilewright/context.hpp>

#include "bench/job.hpp"

namespace bench {

// Each is defined only if the build found the peer, and throws if the peer cannot run here.
Library load_cublas(const tilewright::Context& context, tilewright::DType dtype);
Library load_clblast(const tilewright::Context& context, tilewright::DType dtype);
Library load_openblas(const tilewright::Context& context, tilewright::DType dtype);

/// Those of the wanted peers, named in lower case, that fit the suite and load.
/// Prints why any other is left out.
std::vector<Library> load_peers(const std::set<std::string>& wanted, bool gpu_suite,
                                const tilewright::Context& context, tilewright::DType dtype);

}  // namespace bench
