// What a step computes, apart from its sizes.
#pragma once

#include <string>

#include "planner/plan.hpp"

namespace tilewright::planner {

/// Eight hexadecimal digits, which profiles know a formula by. They are equal for two steps with
/// the same operations and dtypes, whose operands are contiguous, broadcast or strided along the
/// same axes. Sizes and offsets play no part.
std::string formula_of(const Step& step);

/// The formula for people, such as "sum(a * b) + c", cut to a line or two. Arrays are letters, and
/// scalars are s.
std::string spell_formula(const Step& step);

/// Sizes fall in bands of half an octave, each known by its first: 1, 2, 3, 4, 6, 8, 12, 16, ....
int64_t band_start(int64_t size);
/// The first size of the next band.
int64_t next_band(int64_t size);

}  // namespace tilewright::planner
