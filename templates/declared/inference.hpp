// Finding a call's sizes from the shapes of its arrays.
#pragma once

#include "kernel/declaration.hpp"
#include "kernel/exercise.hpp"

namespace tilewright::kernels {

struct GivenArray {
  const DeclaredArgument* argument;
  View* view;
};

/// Every size, in the declared order. An extent gives a size if it is that size, or a linear
/// function of it and of sizes that are known. Throws ValueError if a size stays unknown or is less
/// than 1, or if a shape is not as declared.
Sizes infer_sizes(const Declaration& declaration, const std::vector<GivenArray>& arrays,
                  Sizes named);

}  // namespace tilewright::kernels
