// From a step's accesses to the code that loads and stores packs.
#pragma once

#include <string>

#include "codegen/signature.hpp"
#include "core/device_info.hpp"
#include "planner/plan.hpp"

namespace tilewright::codegen {

/// What a template's variant asks of the generated code.
struct Style {
  /// The lanes in a pack.
  int64_t width = 1;
  /// CPUs gain nothing from aligned accesses or 32-bit indices, and so need fewer programs.
  bool for_cpu = false;
  /// The bytes in which a product's factors should be aligned; 0 for a pack's worth.
  int64_t factor_bytes = 0;
  /// Those of the device's driver.
  std::set<core::Quirk> quirks{};
  /// Whether 16-bit floats are computed with two at once.
  bool has_pairs = false;

  bool is_paired(DType dtype) const { return has_pairs && (dtype == float16 || dtype == bfloat16); }
};

/// The variable that holds an instruction's values.
inline std::string pack_of(size_t instruction) {
  return std::to_string(instruction).insert(0, 1, 'v');
}

/// Strides and offsets become arguments. Only their classes reach the source: zero, one along the
/// columns, and aligned to the pack.
class Addressing {
 public:
  Addressing(const planner::Step& step, const Style& style, Signature& signature)
      : step_(step), style_(style), signature_(signature) {}

  /// Statements that move `pack` at (batch, row, column), as it is stored, where `lanes` are valid.
  std::string load(int access, const std::string& pack);
  std::string store(int access, const std::string& pack);

  /// An expression for a pointer to the first element.
  std::string address(int access);

  /// The macros by which a product's template reads a factor; their names start with `name`.
  std::string describe_factor(size_t which, char name);
  /// Those by which it can write the target by itself, if TARGET_IS_MATRIX.
  std::string describe_target();

 private:
  enum class Pattern { repeated, contiguous, scattered };

  Pattern pattern_of(const planner::Access& access) const;
  bool is_aligned(const planner::Access& access, planner::Index contiguous, int64_t unit) const;
  bool is_matrix(const planner::Access& access, int64_t length, int64_t pitch) const;
  bool moves_pairs(const planner::Access& access) const;
  std::string pointer(int access);
  std::string start_of_batch(int access);
  std::string distance(int access, planner::Index index, const std::string& variable);
  std::string position(int access, const std::string& column);
  std::string located_position(int access);

  const planner::Step& step_;
  Style style_;
  Signature& signature_;
};

/// Whether a position or an extent may not fit 32 bits, with room for a loop to overshoot.
bool needs_wide_index(const planner::Step& step);

}  // namespace tilewright::codegen
