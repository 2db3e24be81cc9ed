// The generated half of a program. A variant's source follows it, and may use:
//
//   index_t                      the type of indices
//   WIDTH                        the lanes in a pack
//   KERNEL_PARAMETERS            what every kernel starts with
//   PARAMETERS, ARGUMENTS        the same for a function, and for a call to it
//
// and for each port, under the name that the family gave it:
//
//   name_t                                   the type of its values
//   name(ARGUMENTS, indices..., lanes, pack) an input computes a pack; an output finishes a pack of
//                                            results, and stores it
//
// and whatever fills the family's holes, and all of lanes.cl. A port's last index is a multiple of
// WIDTH. Lanes from `lanes` on touch no memory.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "codegen/generator.hpp"

namespace tilewright::codegen {

/// Gives the definitions that a family's kernels need beyond the ports, such as the operator that a
/// reduction folds with.
using Holes = std::function<std::string(Generator&)>;

struct Fused {
  /// The user's functions, which compile by themselves, and must come before any macro.
  std::string functors;
  std::string source;
  /// For PARAMETERS.
  std::vector<Argument> arguments;
  /// For each argument, which of `numbers_of` the ports its value is; -1 if none.
  std::vector<int> numbers;
  size_t index_bytes = 4;
};

/// `holes` may be null.
Fused generate(const Ports& ports, const Holes& holes, const Style& style);

}  // namespace tilewright::codegen
