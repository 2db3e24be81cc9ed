// The generated half of a program. A template's .cl file follows it, and may use:
//
//   index_t, value_t, result_t   the types of indices, of the template's work, and of its result
//   WIDTH                        the lanes in a pack
//   KERNEL_PARAMETERS            what every kernel starts with
//   PARAMETERS, ARGUMENTS        the same for a function, and for a call to it
//   input(ARGUMENTS, row, column, lanes, pack)            computes a pack of the fused input
//   output(ARGUMENTS, batch, row, column, lanes, pack)    finishes a pack of results, and stores it
//   FOLD(a, b), IDENTITY, FINDS_POSITION                  a reduction's operator; if it finds a
//                                                         position, whether a beats b
//   FOLD(a, b), FIRST_RESULT, TOTALS_ONLY                 a scan's operator, which needs
//                                                         PARAMETERS; its start, if it is
//                                                         exclusive; whether just the end is wanted
//   ADDS_FLOATS, VALUE_BYTES                              for both: whether FOLD is the built-in
//                                                         sum of floats; the size of value_t
//   factor_t, DECODE_FACTOR, A_*, B_*                     a product's operands (see addressing.cpp)
//   RESULT_IS_ROUNDED, RESULT_IS_BARE, TARGET_*           with Style::factor_bytes: whether
//                                                         `output` begins by rounding to the
//                                                         factors' dtype, whether it does no more
//                                                         than that and store, and where it stores
//
// and all of lanes.cl. `column` is a multiple of WIDTH. Lanes from `lanes` on touch no memory.
#pragma once

#include <string>
#include <vector>

#include "codegen/addressing.hpp"
#include "planner/plan.hpp"

namespace tilewright::codegen {

struct Fused {
  /// The user's functions, which compile by themselves, and must come before any macro.
  std::string functors;
  std::string source;
  /// For PARAMETERS.
  std::vector<Argument> arguments;
  size_t index_bytes = 4;
};

Fused generate(const planner::Step& step, const Style& style);

}  // namespace tilewright::codegen
