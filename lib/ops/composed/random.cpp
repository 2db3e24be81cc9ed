#include <cmath>
#include <numbers>
#include <random>

#include <fmt/core.h>
#include <tilewright/elementwise.hpp>
#include <tilewright/error.hpp>
#include <tilewright/indexing.hpp>
#include <tilewright/manipulation.hpp>
#include <tilewright/random.hpp>
#include <tilewright/reductions.hpp>
#include <tilewright/sorting.hpp>

#include "core/dtypes.hpp"
#include "core/element.hpp"
#include "core/views.hpp"
#include "ops/composed/parts.hpp"
#include "runtime/session.hpp"

namespace tilewright {

using namespace composed;

namespace {

/// Each draw takes the next key, so the keys of nearby seeds must lie far apart. This is
/// SplitMix64.
uint64_t first_key(std::optional<uint64_t> seed) {
  std::random_device system;
  uint64_t key = (seed ? *seed : uint64_t{system()} << 32 | system()) + 0x9e3779b97f4a7c15;
  key = (key ^ key >> 30) * 0xbf58476d1ce4e5b9;
  key = (key ^ key >> 27) * 0x94d049bb133111eb;
  return key ^ key >> 31;
}

/// Those of its significand. Throws TypeError unless it is a float.
int count_digits(DType dtype) {
  if (!is_floating(dtype))
    throw TypeError(fmt::format("this distribution gives floats, not {}", name_of(dtype)));
  return core::info_of(dtype).fraction_bits + 1;
}

/// The two parameters of a distribution, in the dtype that it is computed in.
struct Distribution {
  Distribution(const Context& context, Operand one, Operand other,
               const std::optional<Shape>& wanted_shape, std::optional<DType> wanted_dtype) {
    const Array both = where(as_array(true, boolean, context), one, other);
    shape = wanted_shape.value_or(both.shape());
    if (core::common_shape(both.shape(), shape) != shape) {
      throw ValueError(fmt::format("parameters of shape {} do not broadcast to the size {}",
                                   to_string(both.shape()), to_string(shape)));
    }
    dtype = wanted_dtype.value_or(real_dtype(both.dtype()));
    first = as_array(std::move(one), expression::working_dtype(dtype), context);
    second = as_array(std::move(other), expression::working_dtype(dtype), context);
  }

  Shape shape;
  DType dtype;
  Array first;
  Array second;
};

void check_probabilities(const Array& p, int64_t count, int64_t distinct) {
  if (p.shape() != Shape{count}) {
    throw ValueError(fmt::format("choice: probabilities of shape {} do not match {} choices",
                                 to_string(p.shape()), count));
  }
  const auto found =
      stack({min(p), sum(p), count_nonzero(p).astype(p.dtype())}).to_vector<double>();
  if (!(found[0] >= 0 && std::abs(found[1] - 1) < 1e-3)) {
    throw ValueError(
        fmt::format("choice: the probabilities must not be negative, and must sum to 1, but the "
                    "least is {} and "
                    "their sum {}",
                    found[0], found[1]));
  }
  if (found[2] < static_cast<double>(distinct)) {
    throw ValueError(fmt::format("choice: {} probabilities are above 0, and {} choices must differ",
                                 found[2], distinct));
  }
}

}  // namespace

RandomGenerator::RandomGenerator(std::optional<std::uint64_t> seed, const Context& context)
    : context_(context), next_key_(std::make_shared<std::atomic<uint64_t>>(first_key(seed))) {}

Array RandomGenerator::draw_words(const Shape& shape) const {
  core::check_shape(shape, uint64);
  runtime::Session session(context_, "random");
  runtime::View places = expression::positions(context_, core::count(shape));
  places.layout = core::row_major(shape);
  return session.give(expression::apply(context_, expression::Op::philox,
                                        expression::converted(std::move(places), uint64),
                                        expression::random_key(context_, next_key_)));
}

Array RandomGenerator::draw_long_words(const Shape& shape) const {
  Array high = draw_words(shape) << 32;
  return std::move(high) | draw_words(shape);
}

Array RandomGenerator::random(const Shape& shape, DType dtype) const {
  const int digits = count_digits(dtype);
  Array whole = dtype == float64
                    ? (draw_long_words(shape) >> (64 - digits)).astype(int64)
                    : (draw_words(shape).astype(uint32) >> (32 - digits)).astype(int32);
  return std::move(whole).astype(dtype) * std::ldexp(1, -digits);
}

// By Box and Muller's transform. Its first number keeps all its bits near 0, where the tails are.
Array RandomGenerator::standard_normal(const Shape& shape, DType dtype) const {
  Array inner = count_digits(dtype) > 32
                    ? 1 - random(shape, dtype)
                    : (draw_words(shape).astype(uint32).astype(float32) + 0.5) * 0x1p-32;
  Array angle = (random(shape, inner.dtype()) - 0.5) * (2 * std::numbers::pi);
  return (sqrt(-2 * log(std::move(inner))) * cos(std::move(angle))).astype(dtype);
}

Array RandomGenerator::uniform(Operand low, Operand high, const std::optional<Shape>& shape,
                               std::optional<DType> dtype) const {
  const Distribution range(context_, std::move(low), std::move(high), shape, dtype);
  return (range.first + (range.second - range.first) * random(range.shape, range.dtype))
      .astype(range.dtype);
}

Array RandomGenerator::normal(Operand loc, Operand scale, const std::optional<Shape>& shape,
                              std::optional<DType> dtype) const {
  const Scalar* const number = number_in(scale);
  if (number != nullptr && number->as<double>() < 0)
    throw ValueError(fmt::format("normal: the scale is negative: {}", number->as<double>()));
  const Distribution bell(context_, std::move(loc), std::move(scale), shape, dtype);
  return (bell.first + bell.second * standard_normal(bell.shape, bell.first.dtype()))
      .astype(bell.dtype);
}

// The span times a random fraction that has at least 32 bits more, so that no bias can be seen.
Array RandomGenerator::integers(Scalar low, Scalar high, const Shape& shape, DType dtype,
                                bool endpoint) const {
  if (is_floating(dtype) || is_floating(core::natural_dtype(low)) ||
      is_floating(core::natural_dtype(high)))
    throw TypeError("integers: the bounds and the dtype must be integers");
  const auto is_negative = [](const Scalar& bound) { return bound.as<double>() < 0; };
  const std::pair from(!is_negative(low), low.as<uint64_t>()),
      to(!is_negative(high), high.as<uint64_t>());
  const uint64_t last = to.second - (endpoint ? 0 : 1);
  const Scalar highest = high.as<double>() > 0 ? Scalar(last) : Scalar(static_cast<int64_t>(last));
  const auto fits = [&](const Scalar& bound) {
    return dtype == boolean ? bound.as<uint64_t>() <= 1 : core::fits(bound, dtype);
  };
  if (from > to || (from == to && !endpoint) || !fits(low) || !fits(highest)) {
    throw ValueError(fmt::format("integers: the range from {} to {} is empty or leaves {}",
                                 low.as<double>(), high.as<double>(), name_of(dtype)));
  }
  const uint64_t span = last - from.second + 1;
  Array offsets = draw_long_words(shape);
  if (span != 0) {
    Array spans = broadcast_to(as_array(span, uint64, context_), shape);
    offsets = span <= UINT32_MAX
                  ? call_c("return mul_hi(a, b);", {std::move(offsets), std::move(spans)}, uint64)
                  : call_c("return mul_hi(a, c) + (a * c + mul_hi(b, c) < a * c);",
                           {std::move(offsets), draw_long_words(shape), std::move(spans)}, uint64);
  }
  return (std::move(offsets) + from.second).astype(dtype);
}

Array RandomGenerator::permutation(std::int64_t count) const {
  return argsort(draw_long_words({count}));
}

Array RandomGenerator::permutation(Array x, std::int64_t axis) const {
  Array order = permutation(x.shape()[core::resolve_axis(axis, x.ndim(), "permutation")]);
  return take(std::move(x), std::move(order), axis);
}

void RandomGenerator::shuffle(const Array& x, std::int64_t axis) const {
  x.set(permutation(x, axis));
}

Array RandomGenerator::choice(std::int64_t count, const Shape& shape, bool replace,
                              std::optional<Array> p) const {
  core::check_shape(shape, int64);
  const int64_t wanted = core::count(shape);
  if (count < (replace ? std::min<int64_t>(wanted, 1) : wanted)) {
    throw ValueError(fmt::format("choice: cannot take {} of {} {} replacement", wanted, count,
                                 replace ? "with" : "without"));
  }
  if (wanted == 0 || (replace && !p)) return integers(0, std::max<int64_t>(count, 1), shape);
  if (!p) return permutation(count)[Slice{0, wanted}].reshape(shape);
  const Array weights = p->astype(widest_float(context_));
  check_probabilities(weights, count, replace ? 1 : wanted);
  if (replace) {
    const Array bounds = cumsum(weights);
    return searchsorted(bounds[Slice{0, -1}], random(shape, bounds.dtype()) * bounds[-1], true);
  }
  // Those whose clocks, of exponential times with these rates, ring first.
  return argsort(-log1p(-random({count}, weights.dtype())) / weights)[Slice{0, wanted}].reshape(
      shape);
}

Array RandomGenerator::choice(Array x, const Shape& shape, bool replace, std::optional<Array> p,
                              std::int64_t axis) const {
  Array chosen =
      choice(x.shape()[core::resolve_axis(axis, x.ndim(), "choice")], shape, replace, std::move(p));
  return take(std::move(x), std::move(chosen), axis);
}

}  // namespace tilewright
