#include "bench/harness/operands.hpp"

#include <algorithm>

namespace bench {

Operands RandomPool::operands(const BlasProblem& problem, tw::DType dtype) {
  // Primes, so that no window is another, or itself, moved by whole rows.
  constexpr std::size_t spacing = 1009, period = 4'194'301;
  std::vector<std::int64_t> sizes = problem.input_sizes();
  sizes.push_back(problem.output_size());

  Stream& stream = streams_[dtype];
  const std::size_t width = size_of(dtype);
  const std::size_t made = stream.bytes.size() / width;
  const std::size_t needed = *std::max_element(sizes.begin(), sizes.end()) + sizes.size() * spacing;
  stream.bytes.resize(std::max(made, needed) * width);
  for (std::size_t i = made; i < std::min(needed, period); ++i) {
    store(dtype, stream.bytes, i, tw::uniform(stream.random, -1, 1));
  }
  for (std::size_t i = std::max(made, period); i < needed; i += period) {
    std::copy_n(&stream.bytes[(i - period) * width], std::min(period, needed - i) * width,
                &stream.bytes[i * width]);
  }

  const auto window = [&](std::size_t i) {
    return Bytes(stream.bytes).subspan(i * spacing * width, sizes[i] * width);
  };
  Operands operands{dtype, {}, window(sizes.size() - 1)};
  for (std::size_t i = 0; i + 1 < sizes.size(); ++i) operands.inputs.push_back(window(i));
  return operands;
}

}  // namespace bench
