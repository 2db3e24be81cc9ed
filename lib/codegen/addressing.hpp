// From a port's accesses to the code that loads and stores packs.
#pragma once

#include <string>
#include <utility>

#include "codegen/ports.hpp"
#include "codegen/signature.hpp"
#include "core/device_info.hpp"

namespace tilewright::codegen {

/// What a template's variant asks of the generated code.
struct Style {
  /// The lanes in a pack.
  int64_t width = 1;
  /// CPUs gain nothing from aligned accesses or 32-bit indices, and so need fewer programs.
  bool for_cpu = false;
  /// Whether it reads by itself the inputs that are plain memory, which then get no loader.
  bool reads_memory = false;
  /// The bytes in which it copies such memory; 0 for a pack's worth.
  int64_t copy_bytes = 0;
  /// Those of the device's driver.
  std::set<core::Quirk> quirks{};
  /// Whether 16-bit floats are computed with two at once.
  bool has_pairs = false;
  /// Whether shared_divisor.cl is exact, and faster than `/`.
  bool shares_divisors = false;

  bool is_paired(DType dtype) const { return has_pairs && (dtype == float16 || dtype == bfloat16); }
};

/// The variable that holds an instruction's values.
inline std::string pack_of(size_t instruction) {
  return std::to_string(instruction).insert(0, 1, 'v');
}

/// Strides and offsets become arguments. Only their classes reach the source: zero, one along the
/// lanes, and aligned to the pack. source_key.cpp relies on that.
class Addressing {
 public:
  Addressing(const Ports& ports, const Port& port, const Style& style, Signature& signature)
      : ports_(ports), port_(port), style_(style), signature_(signature) {}

  /// Statements that move `pack` at the port's indices, as it is stored, where `lanes` are valid.
  std::string load(int access, const std::string& pack);
  std::string store(int access, const std::string& pack);
  /// An expression for a pointer to the first element.
  std::string address(int access);

  // For a template that reads or writes memory by itself.

  /// The same as `address`, but moved along one loop by the variable that has the loop's name.
  std::string address_along(int access, size_t loop);
  /// An expression for the stride along a loop's last axis.
  std::string stride(int access, size_t loop);
  /// Whether neighbours in a pack are neighbours in memory.
  bool is_contiguous(int access) const;
  /// Whether every line along the loop `contiguous` starts at a multiple of `unit` elements.
  bool is_aligned(int access, size_t contiguous, int64_t unit) const;

 private:
  enum class Pattern { repeated, contiguous, scattered };
  using StartPart = std::string (Addressing::*)(int access, size_t start);

  Pattern pattern_of(int access) const;
  bool stays_in_line() const;
  bool is_one_choice(const Access& access) const;
  bool is_same_in_lanes(int instruction) const;
  bool moves_pairs(const Access& access) const;
  std::string load_aligned(const Access& access, const std::string& at) const;
  std::string pointer(int access, size_t start = 0);
  std::string offset(int access, size_t start);
  std::string chosen(StartPart part, int access, const std::string& lane);
  std::pair<std::string, std::string> divide(const std::string& index, const std::string& name,
                                             const int64_t* extent);
  std::string distance(int access, size_t loop, const std::string& variable);
  std::string position(int access, const std::string& lane = "");
  std::string located_position(int access, const std::string& lane);
  std::string gather(int access, const std::string& pack);

  const Ports& ports_;
  const Port& port_;
  const Style& style_;
  Signature& signature_;
};

}  // namespace tilewright::codegen
