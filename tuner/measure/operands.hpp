// A template's exercise on real arrays: random operands, and a result between guard zones.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include <tilewright/execution.hpp>

#include "tuner/search/task.hpp"

namespace tilewright::tuner {

/// Every shape is a view of the same three arrays, which grow as needed.
class Operands {
 public:
  Operands(Context context, DType dtype, Precision precision)
      : context_(std::move(context)), dtype_(dtype), precision_(precision) {}

  DType dtype() const { return dtype_; }
  Precision precision() const { return precision_; }
  Statement statement(const Template& tmpl, const Sizes& sizes);

  /// Poisons the result, calls `run` on the statement, and compares with the host's reference.
  /// Returns what is wrong; empty if nothing is.
  std::string verify(const Template& tmpl, const Sizes& sizes,
                     const std::function<void(const Statement&)>& run);

 private:
  /// The first `count` of `values_`, which grows as needed.
  std::span<const double> values(int64_t count);
  void reserve(int64_t count);
  std::vector<char> encode(std::span<const double> values, int64_t count) const;

  Context context_;
  DType dtype_;
  Precision precision_;
  /// What `a_` holds, exactly, as far as a verification has needed it; `b_` holds the same from a
  /// later start.
  std::vector<double> values_;
  Array a_;
  Array b_;
  Array result_;
  Random random_{1};
  int64_t capacity_ = 0;
};

}  // namespace tilewright::tuner
