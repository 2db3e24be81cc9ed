#include "tuner/measure/check/inputs.hpp"

#include <array>
#include <limits>
#include <numbers>

#include "core/element.hpp"
#include "support/random.hpp"

namespace tilewright::tuner::device_check {
namespace {

constexpr size_t widest_vector = 16;
constexpr size_t length = 600 * widest_vector + 5;

/// The smallest subnormal number, the smallest normal one and the largest.
std::array<double, 3> ends_of(DType dtype) {
  if (dtype == float16) return {0x1p-24, 0x1p-14, 65504};
  if (dtype == bfloat16) return {0x1p-133, 0x1p-126, 0x1.fep127};
  if (dtype == float32) return {0x1p-149, 0x1p-126, 0x1.fffffep127};
  return {0x1p-1074, 0x1p-1022, std::numeric_limits<double>::max()};
}

Elements float_edges(DType dtype) {
  const auto [least, least_normal, largest] = ends_of(dtype);
  // clang-format off
  const std::vector<double> sizes{
      0, least, least_normal * 0.75, least_normal, largest, INFINITY,
      1e-20, 0.5, 1, 1.5, std::numbers::pi / 2, 2, 2.5, 3, 89, 711, 1e5, 0x1p23 + 1, 3e9, 1e19, 1e30, 1e200,
      1 + 0x1p-11 + 0x1p-40, 1 + 0x1p-8 + 0x1p-40};  // Just above ties of float16 and bfloat16.
  // clang-format on
  Elements edges{NAN};
  for (const double size : sizes) {
    edges.emplace_back(size);
    edges.emplace_back(-size);
  }
  return edges;
}

Elements integer_edges(DType dtype) {
  const uint64_t bits = 8 * size_of(dtype);
  const uint64_t top = uint64_t{1} << (bits - 1);
  const uint64_t past_bfloat16_tie = (top >> 1) + (top >> 9) + 1;
  const uint64_t past_float32_tie = (top >> 1) + (top >> 25) + 1;
  const std::vector<uint64_t> sizes{0,
                                    1,
                                    2,
                                    3,
                                    7,
                                    bits - 1,
                                    bits,
                                    bits + 1,
                                    100,
                                    top - 1,
                                    top,
                                    past_bfloat16_tie,
                                    past_float32_tie};
  Elements edges;
  for (const uint64_t size : sizes) {
    edges.emplace_back(size);
    edges.emplace_back(-size);
  }
  return edges;
}

/// Of either sign and of moderate size; a quarter are whole.
Scalar ordinary(Random& random, DType dtype) {
  const double sign = is_unsigned_integer(dtype) || uniform(random) < 0.7 ? 1 : -1;
  if (dtype == boolean) return {uniform(random) < 0.5, dtype};
  const bool is_whole = !is_floating(dtype) || uniform(random) < 0.25;
  const double size =
      is_whole ? std::floor(std::exp2(6 * uniform(random))) : std::exp2(14 * uniform(random) - 9);
  return core::converted(sign * size, dtype);
}

Scalar random_bits(Random& random, DType dtype) {
  const uint64_t bits = dtype == boolean ? random() % 2 : random();
  const Scalar value = core::load_element(dtype, &bits);
  // Devices need not keep the sign of a NaN, nor tell a signalling one from a quiet one.
  return std::isnan(value.as<double>()) ? Scalar(NAN, dtype) : value;
}

}  // namespace

Elements edge_values(DType dtype) {
  Elements edges = is_floating(dtype) ? float_edges(dtype) : integer_edges(dtype);
  for (Scalar& edge : edges) edge = core::converted(edge, dtype);
  return edges;
}

Inputs inputs_for(DType dtype) {
  Random random(static_cast<uint64_t>(dtype));
  Inputs inputs;
  const auto append = [&](size_t count, const auto& draw) {
    for (Elements* operand : {&inputs.a, &inputs.b}) {
      for (size_t at = 0; at < count; ++at) operand->push_back(draw(random, dtype));
    }
  };
  append(1024, ordinary);

  const Elements edges = edge_values(dtype);
  for (const Scalar& edge : edges) {
    for (int turn = 0; turn < 6; ++turn) {
      append(widest_vector, ordinary);
      const size_t lane = inputs.a.size() - 1 - random() % widest_vector;
      if (turn % 3 != 0) inputs.a[lane] = edge;
      if (turn % 3 != 1) inputs.b[lane] = edge;
    }
  }
  for (const Scalar& edge : edges) {
    inputs.a.insert(inputs.a.end(), edges.begin(), edges.end());
    inputs.b.insert(inputs.b.end(), edges.size(), edge);
  }
  append(length - widest_vector - inputs.a.size(), random_bits);
  append(widest_vector, ordinary);
  return inputs;
}

}  // namespace tilewright::tuner::device_check
