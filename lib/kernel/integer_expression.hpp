// Expressions over 64-bit integers, with Python's syntax and meaning.
#pragma once

#include <functional>
#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "support/arithmetic.hpp"

namespace tilewright::kernels {

/// A value; copies share their tree. Every error is a ValueError with the place and the cause.
class IntegerExpression {
 public:
  static constexpr size_t max_length = 1024;
  static constexpr int max_nesting = 32;

  /// The value of each name.
  using Scope = std::function<int64_t(const std::string&)>;

  /// For some names, the text that they stand for.
  using Definitions = std::map<std::string, std::string, std::less<>>;

  /// `where` is how its errors start.
  IntegerExpression(std::string text, std::string where, const Definitions& definitions = {});

  /// Throws for an overflow or a division by zero.
  int64_t evaluate(const Scope& scope) const;

  /// With the definitions written out.
  const std::string& text() const;
  /// Each name that it has, once. A name may have dots, as `device.is_cpu` does.
  const std::vector<std::string>& names() const;
  /// Whether it only adds, subtracts and multiplies.
  bool is_polynomial() const;

  [[noreturn]] void fail(std::string_view cause) const;

 private:
  struct Tree;
  std::shared_ptr<const Tree> tree_;
};

/// Whether the text is an identifier of C, and no keyword of these expressions.
bool is_name(std::string_view text);

}  // namespace tilewright::kernels
