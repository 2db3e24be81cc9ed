#include "bench/operands.hpp"

#include <algorithm>

namespace bench {

template <class Real>
Operands RandomPool::windows(std::vector<Real>& values, const Problem& problem) {
  // A prime, so that no window is another moved by whole rows.
  constexpr std::size_t spacing = 1009;
  std::vector<std::int64_t> sizes = problem.input_sizes();
  sizes.push_back(problem.output_size());

  const std::size_t needed = *std::max_element(sizes.begin(), sizes.end()) + sizes.size() * spacing;
  values.reserve(needed);
  while (values.size() < needed) values.push_back(static_cast<Real>(random_.uniform(-1, 1)));

  const auto window = [&](std::size_t i) {
    return std::as_bytes(std::span(values).subspan(i * spacing, sizes[i]));
  };
  Operands operands{dtype_, {}, window(sizes.size() - 1)};
  for (std::size_t i = 0; i + 1 < sizes.size(); ++i) operands.inputs.push_back(window(i));
  return operands;
}

Operands RandomPool::operands(const Problem& problem) {
  return dtype_ == tilewright::float32 ? windows(floats_, problem) : windows(doubles_, problem);
}

}  // namespace bench
