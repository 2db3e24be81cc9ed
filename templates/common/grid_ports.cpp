#include "templates/common/grid_ports.hpp"

#include <fmt/core.h>

#include "expression/elementwise.hpp"

namespace tilewright::kernels {
namespace {

int64_t value_bytes(DType dtype) {
  return static_cast<int64_t>(size_of(expression::working_dtype(dtype)));
}

}  // namespace

Cut lay_grid(planner::Draft& draft, const GridAxes& input, const GridAxes& output) {
  planner::DraftPort& from = draft.inputs[0];
  planner::DraftPort& to = draft.outputs[0];
  from.name = "input";
  to.name = "output";
  draft.add_loop("batch", {{to}});
  return {draft.add_loop("row", {{from, input.rows}, {to, output.rows}}),
          draft.add_loop("column", {{from, input.columns}, {to, output.columns}})};
}

Problem grid_problem(const planner::Draft& draft, Cut size, bool has_rows, DType dtype) {
  return {has_rows ? Sizes{{"M", size.m}, {"N", size.n}} : Sizes{{"N", size.n}}, dtype,
          value_bytes(draft.inputs[0].dtype)};
}

std::string grid_types(codegen::Generator&) {
  return "#define value_t input_t\n#define result_t output_t\n";
}

std::string fold_types(codegen::Generator& code, bool is_builtin_sum) {
  const DType dtype = code.ports().inputs[0].dtype;
  return fmt::format("{}#define ADDS_FLOATS {:d}\n#define VALUE_BYTES {}\n", grid_types(code),
                     is_builtin_sum && is_floating(dtype), value_bytes(dtype));
}

}  // namespace tilewright::kernels
