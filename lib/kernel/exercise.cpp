#include "kernel/exercise.hpp"

#include <cmath>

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
  if (!is_floating(dtype)) return 0;
  return std::ldexp(1, dtype == float64   ? -52
                       : dtype == float32 ? -23
                       : dtype == float16 ? -10
                                          : -7);
}

}  // namespace tilewright::kernels
