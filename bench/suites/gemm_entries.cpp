#include "bench/suites/gemm_entries.hpp"

#include <stdexcept>

#include <fmt/core.h>

#include "profile/reader.hpp"

namespace bench {

std::vector<GemmEntry> read_gemm_entries(const std::string& file, const Mode& mode) {
  const tw::profile::Profile profile = tw::profile::read_profile(file);
  std::vector<GemmEntry> entries;
  for (const tw::profile::Entry& each : profile.entries) {
    if (!each.template_name.starts_with("gemm_") || Mode{each.dtype, each.precision} != mode) {
      continue;
    }
    GemmEntry& entry = entries.emplace_back(GemmEntry{each.template_name, each.candidates});
    entry.finalists.insert(entry.finalists.end(), each.runners_up.begin(), each.runners_up.end());
    for (const tw::profile::TunedShape& shape : each.shapes)
      entry.tuned.push_back(tw::kernels::product_sizes(shape.sizes));
  }
  if (entries.empty()) {
    throw std::runtime_error(fmt::format("{} has no gemm entry for {}", file, to_string(mode)));
  }
  return entries;
}

}  // namespace bench
