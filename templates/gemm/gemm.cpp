#include "templates/gemm/gemm.hpp"

#include <fmt/core.h>
#include <tilewright/error.hpp>
#include <tilewright/linalg.hpp>
#include <tilewright/manipulation.hpp>

#include "templates/common/shapes.hpp"

namespace tilewright::kernels {
namespace {

Candidate from_positional(const std::vector<int64_t>& values) {
  std::vector<std::string> names{"vector_width", "group_m", "slab",   "group_n",
                                 "split_k",      "item_m",  "item_k", "item_n",
                                 "fetch_a",      "fetch_b", "load_x", "load_y"};
  if (values.size() == names.size() - 2)
    std::erase_if(names, [](const std::string& name) { return name.starts_with("fetch"); });
  if (values.size() != names.size()) {
    throw ValueError(
        fmt::format("expected 12 positional parameters, or 10 without the fetch policies, not {}",
                    values.size()));
  }
  // ISAAC's kernel has one buffer in local memory, and knows nothing of warps.
  Candidate candidate{"tiled", {{"stages", 1}, {"warp_n", 0}}};
  for (size_t at = 0; at < names.size(); ++at) {
    if (values[at] < 1 && !names[at].starts_with("fetch")) {
      throw ValueError(fmt::format("{} must be at least 1, not {}", names[at], values[at]));
    }
    candidate.parameters[names[at]] = values[at];
  }
  return candidate;
}

/// Swaps the last two axes if `wanted`.
Array transposed_if(bool wanted, const Array& x) {
  if (!wanted) return x;
  return x.ndim() == 2 ? x.T() : transpose(x, {0, 2, 1});
}

}  // namespace

Template gemm(const std::string& transposes) {
  const bool a_transposed = transposes[0] == 't';
  const bool b_transposed = transposes[1] == 't';
  const AlongDepth along_depth{!a_transposed, b_transposed};
  const auto express = [=](const Array& a, const Array& b) {
    return matmul(transposed_if(a_transposed, a), transposed_if(b_transposed, b));
  };
  return {"gemm_" + transposes,
          "gemm",
          {"M", "N", "K", "batch"},
          {tiled_gemm(), packed_gemm(a_transposed), mma_gemm(along_depth), wgmma_gemm(along_depth),
           tma_gemm(along_depth)},
          from_positional,
          {a_transposed ? "KM" : "MK", b_transposed ? "NK" : "KN", "MN", express, draw_product},
          fmt::format("gemm_{}{}", transposes[1], transposes[0])};
}

}  // namespace tilewright::kernels
