#include "bench/harness/problem.hpp"

#include <array>
#include <numeric>

#include <fmt/core.h>

namespace bench {

std::vector<std::int64_t> BlasProblem::input_sizes() const {
  switch (routine) {
    case BlasRoutine::gemm:
      if (activation != Activation::none) return {m * k, k * n, m};
      return {batch * m * k, batch * k * n};
    case BlasRoutine::gemv:
      return {m * n, trans_a ? m : n};
    case BlasRoutine::dot:
      return {m, m};
    case BlasRoutine::fused:
      return {m, m, m};
    default:
      return {m * n};
  }
}

std::int64_t BlasProblem::output_size() const {
  if (routine == BlasRoutine::dot) return 1;
  if (routine == BlasRoutine::gemv) return trans_a ? n : m;
  return batch * m * n;
}

std::int64_t BlasProblem::traffic() const {
  const std::vector<std::int64_t> inputs = input_sizes();
  const int passes_over_output = routine == BlasRoutine::axpy ? 2 : 1;
  return std::accumulate(inputs.begin(), inputs.end(), passes_over_output * output_size());
}

std::string_view name_of(BlasRoutine routine) {
  constexpr std::array names{"gemm", "gemv", "axpy", "dot", "fused", "transpose", "copy"};
  return names.at(static_cast<std::size_t>(routine));
}

std::string_view name_of(Group group) {
  constexpr std::array names{"suite", "large", "layers", "attention"};
  return names.at(static_cast<std::size_t>(group));
}

std::string to_string(const BlasProblem& p) {
  const char a = p.trans_a ? 'T' : 'N';
  const char b = p.trans_b ? 'T' : 'N';
  switch (p.routine) {
    case BlasRoutine::gemm:
      return fmt::format("gemm {}{} {}x{}x{}{}", a, b, p.m, p.n, p.k,
                         p.batch > 1 ? fmt::format(" * {}", p.batch) : "");
    case BlasRoutine::gemv:
      return fmt::format("gemv {} {}x{}", a, p.m, p.n);
    case BlasRoutine::transpose:
      return fmt::format("transpose {}x{}", p.m, p.n);
    default:
      return fmt::format("{} {}", name_of(p.routine), p.m);
  }
}

}  // namespace bench
