#include "templates/gemm/units.hpp"
#include "templates/common/source.hpp"

namespace tilewright::kernels::units {

int64_t local_limit(const DeviceInfo& device) {
  const int64_t architecture = core::ptx_architecture(device);
  if (architecture == 90 || architecture == 100) return hopper_local_limit;
  return (architecture == 80 || architecture == 87 ? 163 : 99) << 10;
}

int64_t ring_bytes(const Setting& s, const Tiling& tiling, AlongDepth along_depth, int64_t copies) {
  const auto lines = [&](int64_t tile, bool is_along) {
    return is_along ? tile : round_up(tile, slab(s.problem));
  };
  return s["stages"] * line_bytes *
         (lines(tiling.m, along_depth.a) + copies * lines(tiling.n, along_depth.b));
}

bool sums_fit(Roles roles, int64_t sums) {
  const int64_t all = (1 << 16) / roles.size() / 8 * 8 * roles.size();
  return sums <= 192 * roles.multipliers &&
         sums + 32 * roles.multipliers + 56 * roles.producers <= all;
}

Constraint instruction_fits(const char* columns, Roles (*roles)(const Setting&)) {
  return {"one instruction's sums must fit in an even share of the registers",
          [=](const Setting& s) { return (s[columns] / 2 + 32) * roles(s).size() <= 1 << 16; }};
}

Tiling tiling_of(const Problem& problem, int64_t m, int64_t n, Roles roles) {
  return {m, n, slab(problem), roles.multipliers, chunk(problem), roles.producers};
}

Variant common_variant(const std::string& name) {
  Variant variant;
  variant.name = name;
  variant.source = kernel_source("gemm/units/" + name + ".cl");
  variant.probe = kernel_source("gemm/units/" + name + "_probe.cl");
  variant.requirements = {
      {"the matrix units take only floats, and float32 only at the precisions tf32 and tf32x3",
       [](const Setting& s) {
         return s.problem.dtype == float32 ? s.problem.precision != Precision::ieee
                                           : is_floating(s.problem.dtype);
       }}};
  variant.macros = [](const Problem& problem) {
    return Parameters{{"ELEMENT_BYTES", element_bytes(problem)},
                      {"IS_BFLOAT16", problem.dtype == bfloat16},
                      {"SPLITS_IN_THREE", is_split_in_three(problem)}};
  };
  variant.copy_bytes = chunk_bytes;
  return variant;
}

void require_hopper(Variant& variant) {
  variant.requirements.insert(
      variant.requirements.end(),
      {{variant.name + " needs an NVIDIA GPU of sm_90",
        [](const Setting& s) { return core::ptx_architecture(s.device) == 90; }},
       {variant.name + " has no float64",
        [](const Setting& s) { return s.problem.dtype != float64; }}});
}

}  // namespace tilewright::kernels::units
