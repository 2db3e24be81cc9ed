/// GEMM shapes that a profile has never tuned.
#pragma once

#include <string>
#include <vector>

#include "bench/harness/problem.hpp"
#include "bench/suites/gemm_entries.hpp"

namespace bench {

struct UnseenShape {
  /// "square", "skinny", and so on.
  std::string kind;
  std::string template_name;
  BlasProblem problem;
  std::vector<tilewright::Candidate> finalists;
};

/// Thirty shapes of six kinds, dealt out to the entries. Every run draws the same ones.
std::vector<UnseenShape> unseen_shapes(const std::vector<GemmEntry>& entries, bool gpu_sized);

/// In a profile's row-major terms: "gemm_nt 64x2560x2560".
std::string to_string(const UnseenShape& shape);

}  // namespace bench
