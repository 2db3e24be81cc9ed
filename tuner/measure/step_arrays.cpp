#include "tuner/measure/step_arrays.hpp"

#include <algorithm>
#include <cmath>

#include <tilewright/creation.hpp>

#include "runtime/execution.hpp"
#include "runtime/internals.hpp"
#include "runtime/templates.hpp"

namespace tilewright::tuner {
namespace {

using expression::Kind;
using expression::Vertex;
using expression::View;

/// The elements before and after each array.
constexpr int64_t step_guard = 256;
/// The random elements repeat after this prime.
constexpr int64_t step_period = 100'003;

/// The step as the program wrote it, on the data that `data` gives for each such vertex.
Statement statement_of(const Context& context, const runtime::StepGraph& step,
                       const std::function<View(size_t vertex)>& data) {
  const std::vector<Vertex>& vertices = step.graph.vertices;
  std::vector<View> wholes;
  const auto view_along = [&](const expression::Edge& edge) {
    View view(wholes[edge.vertex].node, edge.layout);
    view.layout.offset += wholes[edge.vertex].layout.offset;
    return view;
  };
  const auto build = [&](std::span<const View>) {
    std::vector<View> results;
    for (const Vertex& vertex : vertices) {
      std::vector<View> operands(vertex.operands.size());
      std::ranges::transform(vertex.operands, operands.begin(), view_along);
      if (vertex.kind == Kind::data) {
        wholes.push_back(data(wholes.size()));
      } else if (vertex.siblings) {
        if (results.empty())
          results = expression::make_results(vertex.core, operands, vertex.siblings->results);
        wholes.push_back(results[vertex.result]);
      } else {
        expression::Operation operation = vertex;
        operation.arity = 0;
        wholes.push_back(expression::make_node(context, operation, operands));
        wholes.back().node->bits = step.bits[wholes.size() - 1];
      }
    }
    std::vector<View> values;
    for (const expression::Store& store : step.graph.stores) {
      // `assign` adds the last cast itself.
      const Vertex& root = vertices[store.vertex];
      const bool is_cast =
          root.kind == Kind::elementwise && root.op == expression::Op::cast && !root.function;
      values.push_back(is_cast ? view_along(root.operands[0]) : wholes[store.vertex]);
    }
    return values;
  };
  std::vector<Array> values = runtime::express(context, {}, build);
  std::vector<Array> targets;
  for (const expression::Store& store : step.graph.stores)
    targets.push_back(detail::Internals::make_array(view_along(store.target)));
  return assign(targets, std::move(values));
}

bool reads_vertex(const expression::Graph& graph, int read) {
  return std::ranges::any_of(graph.vertices, [&](const Vertex& vertex) {
    return std::ranges::count(vertex.operands, read, &expression::Edge::vertex) > 0;
  });
}

/// Of the largest result, in the graph's coarsest dtype.
double share_allowed(const expression::Graph& graph) {
  double share = 0;
  for (const Vertex& vertex : graph.vertices)
    share = std::max(share, kernels::reordering_error(vertex.dtype));
  return share;
}

}  // namespace

void compile_step(const Context& context, const Template& tmpl, const RecordedStep& recorded) {
  const runtime::StepGraph step = runtime::read_step(recorded.graph, tmpl);
  runtime::compile(statement_of(context, step, [&](size_t vertex) {
    return expression::make_node(context, step.graph.vertices[vertex]);
  }));
}

StepArrays::StepArrays(const Template& tmpl, const RecordedStep& recorded, Queue baseline)
    : step_(runtime::read_step(recorded.graph, tmpl)), baseline_(std::move(baseline)) {
  const Context context = baseline_.context();
  for (const Vertex& vertex : step_.graph.vertices) {
    arrays_.emplace_back();
    if (vertex.kind != Kind::data) continue;
    arrays_.back() = empty({core::count(vertex.shape) + 2 * step_guard}, vertex.dtype, context);
    fill(static_cast<int>(arrays_.size()) - 1);
  }
  statement_ = statement_of(context, step_, [&](size_t vertex) {
    View all = detail::Internals::view(*arrays_[vertex]);
    all.layout.offset = step_guard;
    return all;
  });
  const auto has_nan = [](const std::vector<double>& values) {
    return std::ranges::any_of(values, [](double value) { return std::isnan(value); });
  };
  is_positive_ = std::ranges::any_of(run([](const Statement& step) { enqueue(step); }), has_nan);
  for (int vertex = 0; vertex < std::ssize(arrays_) && is_positive_; ++vertex) {
    if (arrays_[vertex]) fill(vertex);
  }
}

void StepArrays::fill(int vertex) const {
  const Array& array = *arrays_[vertex];
  const DType dtype = array.dtype();
  Random random(vertex + 1);
  std::vector<double> values(std::min(array.size(), step_period));
  for (double& value : values) {
    const uint64_t drawn = random() >> 8;
    // An integer may be a divisor or an exponent, and so is positive.
    value = dtype == boolean    ? static_cast<double>(drawn % 2)
            : is_integer(dtype) ? static_cast<double>(1 + drawn % 3)
                                : static_cast<double>(1 + drawn % 8) / 8;
    if (is_floating(dtype) && !is_positive_ && drawn / 8 % 2 == 0) value = -value;
  }
  array.write(encode_elements(dtype, values, array.size()).data());
}

const Statement& StepArrays::statement() const {
  for (const expression::Store& store : step_.graph.stores) {
    if (reads_vertex(step_.graph, store.target.vertex)) fill(store.target.vertex);
  }
  return *statement_;
}

Operands::Outputs StepArrays::run(const Launcher& launch) const {
  for (const expression::Store& store : step_.graph.stores) fill(store.target.vertex);
  launch(*statement_);
  Outputs outputs;
  for (const expression::Store& store : step_.graph.stores)
    outputs.push_back(read_doubles(*arrays_[store.target.vertex]));
  return outputs;
}

std::string StepArrays::check(const Launcher& launch) {
  if (!expected_) expected_ = run([&](const Statement& step) { enqueue(step, {baseline_}); });
  const Outputs found = run(launch);
  for (size_t at = 0; at < found.size(); ++at) {
    const std::vector<double>& expected = (*expected_)[at];
    const bool is_exact = !is_floating(arrays_[step_.graph.stores[at].target.vertex]->dtype());
    const double allowed = is_exact ? 0 : share_allowed(step_.graph) * largest_finite(expected);
    if (!are_within(found[at], expected, allowed))
      return "it gave a wrong result, or wrote outside it, on the recorded step";
  }
  return "";
}

int64_t StepArrays::bytes() const {
  int64_t total = 0;
  for (const std::optional<Array>& array : arrays_)
    total += array ? array->size() * static_cast<int64_t>(size_of(array->dtype())) : 0;
  for (const expression::Store& store : step_.graph.stores)
    total += arrays_[store.target.vertex]->size() * static_cast<int64_t>(sizeof(double));
  return total;
}

}  // namespace tilewright::tuner
