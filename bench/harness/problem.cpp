#include "bench/harness/problem.hpp"

#include <array>
#include <numeric>

#include <fmt/core.h>

namespace bench {

std::vector<std::int64_t> Problem::input_sizes() const {
  switch (routine) {
    case Routine::gemm:
      if (activation != Activation::none) return {m * k, k * n, m};
      return {batch * m * k, batch * k * n};
    case Routine::gemv:
      return {m * n, trans_a ? m : n};
    case Routine::dot:
      return {m, m};
    case Routine::fused:
      return {m, m, m};
    default:
      return {m * n};
  }
}

std::int64_t Problem::output_size() const {
  if (routine == Routine::dot) return 1;
  if (routine == Routine::gemv) return trans_a ? n : m;
  return batch * m * n;
}

std::int64_t Problem::traffic() const {
  const std::vector<std::int64_t> inputs = input_sizes();
  const int passes_over_output = routine == Routine::axpy ? 2 : 1;
  return std::accumulate(inputs.begin(), inputs.end(), passes_over_output * output_size());
}

std::string_view name_of(Routine routine) {
  constexpr std::array names{"gemm", "gemv", "axpy", "dot", "fused", "transpose", "copy"};
  return names.at(static_cast<std::size_t>(routine));
}

std::string_view name_of(Group group) {
  constexpr std::array names{"suite", "large", "layers", "attention"};
  return names.at(static_cast<std::size_t>(group));
}

std::string to_string(const Problem& p) {
  const char a = p.trans_a ? 'T' : 'N';
  const char b = p.trans_b ? 'T' : 'N';
  switch (p.routine) {
    case Routine::gemm:
      return fmt::format("gemm {}{} {}x{}x{}{}", a, b, p.m, p.n, p.k,
                         p.batch > 1 ? fmt::format(" * {}", p.batch) : "");
    case Routine::gemv:
      return fmt::format("gemv {} {}x{}", a, p.m, p.n);
    case Routine::transpose:
      return fmt::format("transpose {}x{}", p.m, p.n);
    default:
      return fmt::format("{} {}", name_of(p.routine), p.m);
  }
}

}  // namespace bench
