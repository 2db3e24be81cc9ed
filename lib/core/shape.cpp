#include <tilewright/shape.hpp>

#include <fmt/format.h>
#include <tilewright/error.hpp>

namespace tilewright {

Dims Dims::filled(std::size_t count, std::int64_t value) {
  Dims dims;
  while (dims.size() < count) dims.push_back(value);
  return dims;
}

void Dims::refuse_rank() {
  throw ValueError(fmt::format("an array can have at most {} dimensions", max_rank));
}

std::string to_string(const Dims& dims) {
  return fmt::format("({}{})", fmt::join(dims, ", "), dims.size() == 1 ? "," : "");
}

}  // namespace tilewright
