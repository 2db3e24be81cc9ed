/// What a profile file says about its search for GEMM parameters.
#pragma once

#include <string>
#include <vector>

#include <tilewright/templates.hpp>

#include "bench/harness/mode.hpp"
#include "templates/gemm/sizes.hpp"

namespace bench {

struct GemmEntry {
  std::string template_name;
  /// The entry's candidates, and the runners-up that it does not use.
  std::vector<tilewright::Candidate> finalists{};
  /// The shapes that were tuned.
  std::vector<tilewright::kernels::ProductSizes> tuned{};
};

/// The entries of one mode. Throws if there are none.
std::vector<GemmEntry> read_gemm_entries(const std::string& file, const Mode& mode);

}  // namespace bench
