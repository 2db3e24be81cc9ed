// The sizes that a template's parameters are chosen by.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "support/arithmetic.hpp"

namespace tilewright::core {

struct Size {
  std::string name;
  int64_t value = 1;

  friend bool operator==(const Size&, const Size&) = default;
};

/// Values by name, in the order in which they were first set. That order does not count for `==`.
class Sizes {
 public:
  Sizes() = default;
  Sizes(std::initializer_list<Size> sizes) : sizes_(sizes) {}

  /// Throws ValueError if there is no such size.
  int64_t operator[](std::string_view name) const;
  int64_t value_or(std::string_view name, int64_t otherwise) const;
  void set(std::string_view name, int64_t value);

  /// The product of the values, which may be past the range of an integer.
  double volume() const;

  size_t size() const { return sizes_.size(); }
  auto begin() const { return sizes_.begin(); }
  auto end() const { return sizes_.end(); }

  friend bool operator==(const Sizes& a, const Sizes& b);

 private:
  std::vector<Size> sizes_;
};

/// "M=3 N=4".
std::string to_string(const Sizes& sizes);

}  // namespace tilewright::core
