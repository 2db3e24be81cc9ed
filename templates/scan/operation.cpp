#include "templates/scan/operation.hpp"

#include <span>

#include <fmt/format.h>
#include <tilewright/error.hpp>

#include "templates/common/grid_ports.hpp"
#include "templates/common/source.hpp"

namespace tilewright::kernels {
namespace {

/// By Scan::Results.
constexpr std::array<std::string_view, 3> scan_names{"scan", "exclusive_scan", "reduce"};

std::string holes(codegen::Generator& code, const Scan& scan) {
  const DType dtype = code.ports().inputs[0].dtype;
  std::vector<std::string> arguments{"a", "b"};
  std::vector<DType> dtypes{dtype, dtype};
  for (const codegen::Port& port :
       std::span(code.ports().inputs).subspan(scan.has_segments ? 2 : 1)) {
    arguments.push_back(code.uniform(port));
    dtypes.push_back(port.dtype);
  }
  std::string start;
  if (scan.results == Scan::exclusive) {
    start = fmt::format("#define FIRST_RESULT {}\n", arguments.back());
    arguments.pop_back();
  }
  const auto& function = scan.function.pointer;
  const std::string fold = fmt::format(
      "{}({})",
      function ? code.functors.define(*function, dtypes, dtype) : code.function(scan.fold, dtype),
      fmt::join(arguments, ", "));
  if (scan.has_segments) {
    return fmt::format("#define FOLD_TERMS(a, b) {}\n#define VALUE_BYTES {}\n{}", fold,
                       2 * size_of(dtype), kernel_source("scan/segments.cl"));
  }
  return fmt::format("{}#define FOLD(a, b) {}\n#define TOTALS_ONLY {:d}\n{}", start, fold,
                     scan.results == Scan::last,
                     fold_types(code, !function && scan.fold == expression::Op::add));
}

/// Of a vector.
Problem lay_segments(planner::Draft& draft) {
  planner::DraftPort& terms = draft.inputs[0];
  planner::DraftPort& heads = draft.inputs[1];
  planner::DraftPort& sums = draft.outputs[0];
  terms.name = "term";
  heads.name = "is_head";
  sums.name = "store_sum";
  const int64_t length = draft.add_loop("column", {{terms, {0}}, {heads, {0}}, {sums, {0}}});
  Problem problem = grid_problem(draft, {1, length}, false, terms.dtype);
  problem.value_bytes *= 2;
  problem.traits["has_segments"] = 1;
  return problem;
}

}  // namespace

// Each row is combined in order along its columns.
Match Scan::match(planner::Draft& draft) const {
  const codegen::Holes fill = [*this](codegen::Generator& code) { return holes(code, *this); };
  if (has_segments) return {"scan_1d", lay_segments(draft), fill};
  const int target = draft.outputs[0].target();
  const Dims columns{static_cast<int64_t>(axis)};
  Dims rows;
  for (const int64_t each :
       planner::by_falling_stride(draft.layouts[target], 0, draft.outputs[0].shape.size())) {
    if (each != columns[0]) rows.push_back(each);
  }
  const Cut size = lay_grid(draft, {rows, columns}, {rows, results == last ? Dims() : columns});

  Problem problem = grid_problem(draft, size, false, draft.accesses[target].dtype);
  if (results == last) problem.traits["totals_only"] = 1;
  if (size.m > 1) {
    const auto step = [&](size_t loop) {
      return std::abs(draft.accesses[target].strides[draft.inputs[0].loops[loop]].back());
    };
    problem.traits["rows"] = size.m;
    problem.traits["is_across"] = size.n > 1 && step(0) < step(1);
  }
  return {"scan_1d", std::move(problem), fill};
}

CoreDescription Scan::describe() const {
  CoreDescription description{{{"name", std::string(scan_names.at(results))},
                               {"axis", std::to_string(axis)},
                               {"fold", std::string(expression::operator_of(fold).name)}},
                              function.pointer};
  if (has_segments) description.words["within"] = "segments";
  return description;
}

std::shared_ptr<const expression::Core> Scan::described_as(const CoreDescription& description) {
  const auto& words = description.words;
  const auto* const name = std::ranges::find(scan_names, words.at("name"));
  if (name == scan_names.end())
    throw ValueError(fmt::format("there is no scan '{}'", words.at("name")));
  return planner::make_core(Scan{static_cast<Results>(name - scan_names.begin()),
                                 std::stoul(words.at("axis")),
                                 expression::find_operator(words.at("fold")).op,
                                 {description.function},
                                 words.contains("within")});
}

}  // namespace tilewright::kernels
