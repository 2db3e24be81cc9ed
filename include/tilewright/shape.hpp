/// Shapes, strides, axes and indices.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <optional>
#include <string>
#include <variant>

namespace tilewright {

/// The most dimensions that an array can have.
inline constexpr std::size_t max_rank = 8;

/// One integer for each axis, stored inline. Growing past `max_rank` throws ValueError.
class Dims {
 public:
  using value_type = std::int64_t;

  Dims() = default;
  Dims(std::initializer_list<std::int64_t> values) : Dims(values.begin(), values.end()) {}
  template <class Iterator, class = decltype(*std::declval<Iterator>())>
  Dims(Iterator first, Iterator last) {
    for (; first != last; ++first) push_back(static_cast<std::int64_t>(*first));
  }
  /// `count` copies of `value`.
  static Dims filled(std::size_t count, std::int64_t value);

  std::size_t size() const { return size_; }
  bool empty() const { return size_ == 0; }
  std::int64_t operator[](std::size_t axis) const { return values_[axis]; }
  std::int64_t& operator[](std::size_t axis) { return values_[axis]; }
  std::int64_t back() const { return values_[size_ - 1]; }
  std::int64_t& back() { return values_[size_ - 1]; }
  const std::int64_t* begin() const { return values_.data(); }
  const std::int64_t* end() const { return values_.data() + size_; }
  std::int64_t* begin() { return values_.data(); }
  std::int64_t* end() { return values_.data() + size_; }

  void push_back(std::int64_t value) {
    if (size_ == max_rank) refuse_rank();
    values_[size_++] = value;
  }

  friend bool operator==(const Dims& a, const Dims& b) {
    if (a.size_ != b.size_) return false;
    for (std::size_t axis = 0; axis < a.size_; ++axis) {
      if (a[axis] != b[axis]) return false;
    }
    return true;
  }

 private:
  [[noreturn]] static void refuse_rank();

  std::array<std::int64_t, max_rank> values_{};
  std::size_t size_ = 0;
};

/// The extent of each axis.
using Shape = Dims;
/// The distance between neighbours along each axis, in elements.
using Strides = Dims;

/// As Python prints a tuple: "(3, 4)", "(5,)", "()".
std::string to_string(const Dims& dims);

/// The axes that an operation works along: all (the default), one, or a list.
/// Negative axes count from the end.
class Axes {
 public:
  Axes() = default;
  Axes(std::int64_t axis) : list_(Dims{axis}) {}
  Axes(std::initializer_list<std::int64_t> axes) : list_(axes) {}
  Axes(const Dims& axes) : list_(axes) {}

  /// Nothing means all axes.
  const std::optional<Dims>& list() const { return list_; }

 private:
  std::optional<Dims> list_;
};

/// Python's `start:stop:step`. `Slice{}` takes the whole axis.
struct Slice {
  std::optional<std::int64_t> start{};
  std::optional<std::int64_t> stop{};
  std::int64_t step = 1;
};
/// Python's `None` in an index: a new axis of extent 1.
struct NewAxis {};
/// Python's `...` in an index: all the axes not named.
struct Ellipsis {};

/// What selects along one axis.
using Index = std::variant<std::int64_t, Slice, NewAxis, Ellipsis>;

}  // namespace tilewright
