#include "kernel/exercise.hpp"

#include <cmath>

#include "core/dtypes.hpp"

namespace tilewright::kernels {

Shapes with_axes(std::vector<std::vector<std::string>> arrays, std::string batch) {
  return [arrays = std::move(arrays), batch = std::move(batch)](const Sizes& sizes) {
    std::vector<Shape> shapes;
    for (const std::vector<std::string>& axes : arrays) {
      Shape& shape = shapes.emplace_back();
      if (sizes.value_or(batch, 1) > 1) shape.push_back(sizes[batch]);
      for (const std::string& axis : axes) shape.push_back(sizes[axis]);
    }
    return shapes;
  };
}

double epsilon_of(DType dtype) {
  return is_floating(dtype) ? std::ldexp(1, -core::info_of(dtype).fraction_bits) : 0;
}

double reordering_error(DType dtype) {
  return epsilon_of(dtype) * (size_of(dtype) == 2 ? 8 : 1024);
}

}  // namespace tilewright::kernels
