#include "bench/suites/samples.hpp"

#include <cmath>
#include <functional>
#include <limits>

#include "support/random.hpp"

namespace bench {

std::vector<Sample> finite_samples(const BlasProblem& p, tw::DType dtype) {
  using Scale = std::function<double()>;
  tw::Random random(3);
  const auto draw = [&](std::int64_t size, const Scale& scale) {
    std::vector<std::byte> bytes(size * size_of(dtype));
    for (std::int64_t i = 0; i < size; ++i) {
      const double factor = scale();
      store(dtype, bytes, i, factor * tw::uniform(random, -1, 1));
    }
    return bytes;
  };
  const auto fixed = [](double factor) { return [factor] { return factor; }; };
  const std::vector<std::byte> output = draw(p.output_size(), fixed(1));
  const auto sample = [&](const char* name, const Scale& of_a, const Scale& of_b) {
    return Sample{name, dtype, draw(p.m * p.k, of_a), draw(p.k * p.n, of_b), output};
  };

  const Limits limits = limits_of(dtype);
  const int half_range = limits.max_exponent / 2;
  const Scale any = [&] { return std::exp2(tw::uniform(random, -half_range, half_range - 4)); };
  // A sum of k products is seldom over 2 sqrt(k) times the largest of them.
  const double room = 4 * std::sqrt(p.k);
  const Scale tiny = fixed(std::sqrt(limits.min() / room));
  return {sample("uniform", fixed(1), fixed(1)), sample("wide-ranging", any, any),
          sample("near overflow", fixed(limits.max()), fixed(1 / room)),
          sample("subnormal inputs", fixed(limits.min()), fixed(std::exp2(half_range))),
          sample("subnormal results", tiny, tiny)};
}

std::vector<Hazard> plant_hazards(const BlasProblem& p, Sample& sample) {
  constexpr double inf = std::numeric_limits<double>::infinity();
  constexpr double nan = std::numeric_limits<double>::quiet_NaN();
  using Terms = std::vector<double>;
  const auto put = [&](std::vector<std::byte>& factor, std::int64_t line, const Terms& terms) {
    for (std::size_t i = 0; i < terms.size(); ++i) {
      store(sample.dtype, factor, line * p.k + i, terms[i]);
    }
  };
  put(sample.b, 0, {1, -1, 0, 4});

  std::vector<Hazard> hazards;
  const auto plant = [&](const char* name, const Terms& row, double expected) {
    put(sample.a, hazards.size(), row);
    hazards.push_back({name, expected});
  };
  plant("inf*1", {inf}, inf);
  plant("inf*-1", {0, inf}, -inf);
  plant("inf*0", {0, 0, inf}, nan);
  plant("inf-inf", {inf, inf}, nan);
  plant("nan*1", {nan}, nan);
  plant("max*4", {0, 0, 0, limits_of(sample.dtype).max()}, inf);
  return hazards;
}

}  // namespace bench
