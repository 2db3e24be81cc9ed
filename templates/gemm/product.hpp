// Building products. Those with a vector become reductions, which fuse their inputs too.
#pragma once

#include "expression/node.hpp"

namespace tilewright::kernels {

using expression::View;

/// As NumPy's functions of these names. Both throw ValueError that gives the shapes.
View dot(View a, View b, std::optional<Precision> precision);
View matmul(View a, View b, std::optional<Precision> precision,
            std::optional<DType> result_dtype = std::nullopt);

}  // namespace tilewright::kernels
