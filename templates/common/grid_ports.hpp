// The ports of the memory-bound templates. Their kernels see:
//
//   input(ARGUMENTS, row, column, lanes, pack)            of value_t
//   output(ARGUMENTS, batch, row, column, lanes, pack)    of result_t; `batch` is always 0
//   ADDS_FLOATS, VALUE_BYTES                              if they fold: whether FOLD is the
//   built-in
//                                                         sum of floats; the size of value_t
#pragma once

#include "planner/family.hpp"
#include "templates/common/grid.hpp"

namespace tilewright::kernels {

/// The axes of a port that the two loops run over.
struct GridAxes {
  Dims rows;
  Dims columns;
};

/// Names the draft's first input and its output, and lays the loops over them. Returns their
/// counts.
Cut lay_grid(planner::Draft& draft, const GridAxes& input, const GridAxes& output);

/// The problem of a template that has both sizes, or else just N.
Problem grid_problem(const planner::Draft& draft, Cut size, bool has_rows, DType dtype);

/// The definitions of value_t and result_t, and for a template that folds, of the rest.
std::string grid_types(codegen::Generator& code);
std::string fold_types(codegen::Generator& code, bool is_builtin_sum);

}  // namespace tilewright::kernels
