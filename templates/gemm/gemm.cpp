#include "templates/gemm/gemm.hpp"

#include <fmt/core.h>
#include <tilewright/error.hpp>

#include "templates/common/contraction.hpp"
#include "templates/common/source.hpp"
#include "templates/gemm/operation.hpp"
#include "templates/gemm/product.hpp"
#include "templates/gemm/shapes.hpp"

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

bool is_product(const Problem& problem, const Outcome& outcome, AlongDepth along_depth) {
  const auto [m, n, k, batches] = product_sizes(problem.sizes);
  for (int64_t batch = 0; batch < batches; ++batch) {
    const HostFactor a{outcome.inputs[0].subspan(batch * m * k, m * k), m, along_depth.a};
    const HostFactor b{outcome.inputs[1].subspan(batch * k * n, k * n), n, along_depth.b};
    if (!is_contraction(problem, a, b, outcome.outputs[0].subspan(batch * m * n, m * n)))
      return false;
  }
  return true;
}

Exercise exercise(AlongDepth along_depth) {
  const auto axes = [](const std::string& own, bool is_along_depth) {
    return is_along_depth ? std::vector<std::string>{own, "K"} : std::vector<std::string>{"K", own};
  };
  return {
      .inputs = with_axes({axes("M", along_depth.a), axes("N", along_depth.b)}, "batch"),
      .outputs = with_axes({std::vector<std::string>{"M", "N"}}, "batch"),
      .express =
          [=](std::span<const View> x) {
            return std::vector{matmul(along_depth.a ? x[0] : transposed(x[0]),
                                      along_depth.b ? transposed(x[1]) : x[1], std::nullopt)};
          },
      .draw = draw_product,
      .small_size = 208,
      .max_shapes = 110,
      .budget_weight = 7,
      .tolerance =
          [](const Problem& problem) { return contraction_tolerance(problem, problem.sizes["K"]); },
      .check = [=](const Problem& problem,
                   const Outcome& outcome) { return is_product(problem, outcome, along_depth); },
  };
}

/// All but `thin` read their plain factors straight from memory.
std::vector<Variant> variants(AlongDepth along_depth) {
  std::vector<Variant> all{tiled_gemm(), packed_gemm(!along_depth.a), mma_gemm(along_depth),
                           wgmma_gemm(along_depth), tma_gemm(along_depth)};
  for (Variant& variant : all) variant.reads_memory = true;
  if (along_depth.a && along_depth.b) all.push_back(thin_gemm());
  return all;
}

std::string transposes(AlongDepth along_depth) {
  return {along_depth.a ? 'n' : 't', along_depth.b ? 't' : 'n'};
}

Template gemm(AlongDepth along_depth) {
  return {
      .name = gemm_name(along_depth),
      .family = "gemm",
      .sizes = {{"M", false, 2}, {"N", false, 2}, {"K", false, 2}, {"batch", true}},
      .variants = variants(along_depth),
      .reference = product_reference(),
      .exercise = exercise(along_depth),
      .from_positional = from_positional,
      .column_major = {gemm_name({!along_depth.b, !along_depth.a}), {"M", "N"}},
      .former_family = "matrix_product",
      .transposes = transposes(along_depth),
      .multiply_adds = &Sizes::volume,
      .has_precision = true,
      .make_core = Product::described_as,
  };
}

}  // namespace

Variant product_reference() {
  Variant variant = reference_variant(
      kernel_source("gemm/reference.cl"),
      [](const Problem& problem) {
        const auto [m, n, k, batch] = product_sizes(problem.sizes);
        return batch * m * n;
      },
      [](const Problem& problem) {
        const auto [m, n, k, batch] = product_sizes(problem.sizes);
        return std::vector{m, n, k, batch};
      });
  variant.reads_memory = true;
  return variant;
}

std::string gemm_name(AlongDepth along_depth) { return "gemm_" + transposes(along_depth); }

void add_gemm(Registry& registry) {
  for (const bool a : {true, false}) {
    for (const bool b : {false, true}) registry.add(gemm({a, b}));
  }
}

}  // namespace tilewright::kernels
