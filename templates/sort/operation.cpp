#include "templates/sort/operation.hpp"

#include <algorithm>
#include <span>

#include <fmt/format.h>
#include <tilewright/error.hpp>

#include "codegen/types.hpp"
#include "core/element.hpp"
#include "support/text.hpp"

namespace tilewright::kernels {
namespace {

/// By port.
constexpr std::array<std::string_view, 2> sorted_parts{"key", "value"};

/// Whether the passes before the last may keep a port's elements where its results will go. That
/// memory must be one block, large enough, and read by no fused work.
bool can_lend_target(const planner::Draft& draft, const planner::DraftPort& port) {
  if (port.formula.empty()) return false;
  const codegen::Access& target = draft.accesses[port.target()];
  const core::Layout& layout = draft.layouts[port.target()];
  const auto reads_it = [&](const planner::DraftPort& output) {
    return std::ranges::any_of(output.accesses, [&](int access) {
      return !draft.stores_to(access) &&
             std::ranges::count(draft.accesses[access].starts, target.buffer(),
                                &codegen::Start::buffer) > 0;
    });
  };
  return target.is_direct() && size_of(target.dtype) >= size_of(port.dtype) &&
         core::is_row_major(core::select_axes(
             layout, planner::by_falling_stride(layout, 0, layout.shape.size()))) &&
         std::ranges::none_of(draft.outputs, reads_it);
}

std::string describe_part(codegen::Generator& code, size_t at, bool is_lent) {
  const codegen::Port& output = code.ports().outputs[at];
  const size_t bytes = size_of(output.dtype);
  const DType bits = bytes == 1 ? uint8 : bytes == 2 ? uint16 : bytes == 4 ? uint32 : uint64;
  const std::string macro = support::upper_case(sorted_parts[at]);
  std::string text = fmt::format(
      "#define {0}_t {2}\n#define {1}_BITS {3}\n#define stored_{0}_t {4}\n"
      "#define ENCODE_{1} ENCODE_{5}\n#define DECODE_{1} DECODE_{5}\n",
      sorted_parts[at], macro, codegen::stored_type(bits), 8 * bytes,
      codegen::stored_type(output.dtype), codegen::encoding(output.dtype));
  if (!is_lent) return text;
  return fmt::format(
      "{0}INLINE global {1}_t* spare_{1}s(PARAMETERS, index_t row, index_t column) {{\n"
      "  return (global {1}_t*)({3});\n}}\n#define SPARE_{2}S spare_{1}s(ARGUMENTS, 0, 0)\n",
      text, sorted_parts[at], macro, code.addressing(output).address(output.target()));
}

std::string describe_order(codegen::Generator& code, const Sort& sort) {
  const DType dtype = code.ports().inputs[0].dtype;
  if (!sort.function.pointer) {
    uint64_t infinity = 0;
    if (is_floating(dtype)) core::store_element(dtype, HUGE_VAL, &infinity);
    return fmt::format(
        "#define KEY_INFINITY {:#x}\n#define KEY_IS_SIGNED {:d}\n#define DESCENDS {:d}\n", infinity,
        is_signed_integer(dtype), sort.descends);
  }
  std::vector<std::string> arguments{"a", "b"};
  std::vector<DType> dtypes{dtype, dtype};
  for (const codegen::Port& port :
       std::span(code.ports().inputs).subspan(sort.has_values ? 2 : 1)) {
    arguments.push_back(code.uniform(port));
    dtypes.push_back(port.dtype);
  }
  return fmt::format("#define COMPARE(a, b) {}({})\n",
                     code.functors.define(*sort.function.pointer, dtypes, boolean),
                     fmt::join(arguments, ", "));
}

}  // namespace

Match Sort::match(planner::Draft& draft) const {
  const size_t parts = has_values ? 2 : 1;
  for (size_t at = 0; at < parts; ++at) {
    draft.inputs[at].name = fmt::format("load_{}", sorted_parts[at]);
    draft.outputs[at].name = fmt::format("store_{}", sorted_parts[at]);
  }
  // A port with no accesses takes the place of missing values.
  planner::DraftPort none{{}, draft.inputs[0].shape};
  const auto add_loop = [&](const char* name, const Dims& axes) {
    return draft.add_loop(name, {{draft.inputs[0], axes},
                                 {draft.outputs[0], axes},
                                 {has_values ? draft.inputs[1] : none, axes},
                                 {has_values ? draft.outputs[1] : none, axes}});
  };
  Dims others;
  for (size_t each = 0; each < none.shape.size(); ++each) {
    if (each != axis) others.push_back(each);
  }
  const int64_t rows = add_loop("row", others);
  const int64_t length = add_loop("column", {static_cast<int64_t>(axis)});

  const std::array lends{can_lend_target(draft, draft.outputs[0]),
                         has_values && can_lend_target(draft, draft.outputs[1])};
  Problem problem{{{"N", length}, {"batch", rows}}, draft.inputs[0].dtype};
  problem.pattern = has_values ? pairs_pattern : keys_pattern;
  if (function.pointer) problem.traits["has_comparator"] = 1;
  problem.details = {{"carried_bytes", has_values ? size_of(draft.inputs[1].dtype) : 0},
                     {"has_spare_keys", lends[0]},
                     {"has_spare_values", lends[1]}};
  return {"sort", std::move(problem), [=, *this](codegen::Generator& code) {
            std::string text = fmt::format("#define HAS_VALUES {:d}\n", has_values);
            for (size_t at = 0; at < parts; ++at) text += describe_part(code, at, lends[at]);
            return text + describe_order(code, *this);
          }};
}

CoreDescription Sort::describe() const {
  return {{{"name", has_values ? "sort_by_key" : "sort"},
           {"axis", std::to_string(axis)},
           {"order", descends ? "descending" : "ascending"}},
          function.pointer};
}

std::shared_ptr<const expression::Core> Sort::described_as(const CoreDescription& description) {
  const auto& words = description.words;
  const Sort sort{std::stoul(words.at("axis")),
                  words.at("name") != "sort",
                  words.at("order") == "descending",
                  {description.function}};
  if (sort.describe().words != words) throw ValueError("there is no such sort");
  return planner::make_core(sort);
}

}  // namespace tilewright::kernels
