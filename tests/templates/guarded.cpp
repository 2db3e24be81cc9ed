#include "tests/templates/guarded.hpp"

#include <cmath>

#include <fmt/core.h>

#include "core/element.hpp"
#include "core/layout.hpp"
#include "support/arithmetic.hpp"

namespace tilewright::test {
namespace {

constexpr int64_t guard = 64;

bool same(double a, double b) { return a == b || (std::isnan(a) && std::isnan(b)); }

}  // namespace

double rounded(DType dtype, double value) {
  uint64_t bits = 0;
  core::store_element(dtype, value, &bits);
  return core::load_element(dtype, &bits).as<double>();
}

Guarded::Guarded(const Context& context, DType dtype, const Shape& shape, Placement placement)
    : values_(core::count(shape), is_floating(dtype) ? NAN : 113) {
  const bool aligned = placement == Placement::padded || placement == Placement::upside_down;
  const int64_t step = placement == Placement::stepped ? 2 : 1;
  const int64_t shift = placement == Placement::shifted ? 1 + std::ssize(values_) % 3 : 0;
  Shape whole = shape;
  std::vector<Index> part;
  for (size_t axis = 0; axis < shape.size(); ++axis) {
    const bool last = axis + 1 == shape.size();
    const int64_t used = last ? step * shape[axis] : shape[axis];
    if (placement != Placement::dense)
      whole[axis] = last && aligned ? round_up(used + 1, 16) : used + 1;
    if (placement == Placement::reversed || (placement == Placement::upside_down && !last)) {
      part.emplace_back(Slice{used - 1, {}, -1});
    } else {
      part.emplace_back(Slice{0, used, last ? step : 1});
    }
  }
  const int64_t end = guard + shift + core::count(whole);
  stored_.assign(end + guard, values_.front());
  buffer_ = upload(stored_, {}, dtype, context);
  view_ = buffer_[Slice{guard + shift, end}].reshape(whole).view(part);
}

void Guarded::set(const Values& values) {
  for (int64_t at = 0; at < std::ssize(values); ++at)
    stored_[place_of(at)] = values_[at] = rounded(view_.dtype(), values[at]);
  std::vector<char> bytes(stored_.size() * size_of(view_.dtype()));
  for (size_t at = 0; at < stored_.size(); ++at)
    core::store_element(view_.dtype(), stored_[at], &bytes[at * size_of(view_.dtype())]);
  buffer_.write(bytes.data());
}

void Guarded::randomize(Random& random) {
  Values values(values_.size());
  const int64_t lowest = is_unsigned_integer(view_.dtype()) ? 0 : -3;
  for (double& value : values) value = static_cast<double>(draw(random, lowest, 3));
  set(values);
}

AssertionResult Guarded::holds(const Values& expected, double tolerance) const {
  Values found = download(buffer_);
  for (int64_t at = 0; at < std::ssize(expected); ++at) {
    const int64_t place = place_of(at);
    if (!same(found[place], expected[at]) &&
        !(std::abs(found[place] - expected[at]) <= tolerance)) {
      return testing::AssertionFailure() << fmt::format(
                 "element {} of {} is {}, not {}", at, expected.size(), found[place], expected[at]);
    }
    found[place] = stored_[place];
  }
  for (size_t place = 0; place < found.size(); ++place) {
    if (!same(found[place], stored_[place]))
      return testing::AssertionFailure() << "the guard at " << place << " was written";
  }
  return testing::AssertionSuccess();
}

int64_t Guarded::place_of(int64_t at) const {
  int64_t place = view_.offset();
  for (size_t axis = view_.ndim(); axis-- > 0;) {
    place += at % view_.shape()[axis] * view_.strides()[axis];
    at /= view_.shape()[axis];
  }
  return place;
}

}  // namespace tilewright::test
