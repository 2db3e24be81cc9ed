// The operation of the sort family. Its kernels see these ports, with a row and a column each:
//
//   load_key, store_key, and if HAS_VALUES, load_value and store_value
//
// and these holes, for KEY and likewise for VALUE:
//
//   key_t, KEY_BITS             an unsigned integer that holds an element as it is stored
//   stored_key_t                the type that it is stored as
//   ENCODE_KEY, DECODE_KEY      between that and the ports' values
//   SPARE_KEYS                  if defined, the result's own memory, free until the last pass
//
//   KEY_INFINITY                the bits of infinity; 0 for integers
//   KEY_IS_SIGNED, DESCENDS
//   COMPARE(a, b)               if defined, the user's function, which takes the place of those
#pragma once

#include "planner/family.hpp"

namespace tilewright::kernels {

/// Puts the first operand in order along an axis, keeping equal keys as they were. Values, if there
/// are any, are the second operand and result, and move with their keys. Then come the function's
/// captures.
struct Sort {
  size_t axis = 0;
  bool has_values = false;
  bool descends = false;
  /// Whether one key goes before another. With none, they are compared as NumPy does.
  expression::SharedFunction function{};

  planner::Use use_of(size_t operand) const {
    return operand < (has_values ? 2 : 1) ? planner::Use::loaded : planner::Use::uniform;
  }
  /// Every variant has read all of a row before it stores any of it.
  static bool works_in_place(size_t) { return true; }
  Match match(planner::Draft& draft) const;
  CoreDescription describe() const;
  /// For Template::make_core.
  static std::shared_ptr<const expression::Core> described_as(const CoreDescription& description);

  bool operator==(const Sort&) const = default;
};

inline constexpr const char* keys_pattern = "keys";
inline constexpr const char* pairs_pattern = "pairs";

inline bool has_comparator(const Problem& problem) { return problem.trait("has_comparator") != 0; }
inline int64_t key_bytes(const Problem& problem) { return size_of(problem.dtype); }
/// Those of the value that moves with each key, or 0.
inline int64_t carried_bytes(const Problem& problem) {
  return problem.detail("carried_bytes", problem.pattern == pairs_pattern ? key_bytes(problem) : 0);
}

}  // namespace tilewright::kernels
