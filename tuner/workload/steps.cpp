#include "tuner/workload/steps.hpp"

#include <algorithm>
#include <map>

#include <fmt/format.h>

#include "planner/summary.hpp"
#include "runtime/record.hpp"
#include "runtime/step_text.hpp"
#include "support/files.hpp"
#include "support/paths.hpp"
#include "support/terminal.hpp"
#include "support/text.hpp"
#include "tuner/run/progress.hpp"

namespace tilewright::tuner {
namespace {

bool has_recorded_steps(std::string_view bytes) {
  return support::lower_case(support::to_utf8(bytes)).find(runtime::graph_column) !=
         std::string::npos;
}

double bytes_of(const expression::Vertex& data) {
  return static_cast<double>(core::count(data.shape) * size_of(data.dtype));
}

/// Each buffer counts at most once for being read, and once for being written.
double least_bytes(const planner::Step& step, const expression::Graph& graph) {
  const codegen::Ports& ports = step.ports;
  std::map<std::pair<int, bool>, double> touched;
  for (int at = 0; at < std::ssize(ports.accesses); ++at) {
    const codegen::Access& access = ports.accesses[at];
    if (access.buffer() == codegen::Start::positions) continue;
    auto bytes = static_cast<double>(size_of(access.dtype));
    for (size_t loop = 0; loop < ports.loops.size(); ++loop) {
      for (size_t axis = 0; axis < access.strides[loop].size(); ++axis) {
        if (access.strides[loop][axis] != 0)
          bytes *= static_cast<double>(ports.loops[loop].extents[axis]);
      }
    }
    const bool is_written = ports.stores_to(at);
    for (const codegen::Start& start : access.starts) touched[{start.buffer, is_written}] += bytes;
  }
  double total = 0;
  for (const auto& [use, bytes] : touched)
    total += std::min(bytes, bytes_of(graph.vertices[use.first]));
  return total;
}

std::string obstacle_to_timing(const planner::Step& step, const expression::Graph& graph,
                               const DeviceInfo& device) {
  if (std::ranges::any_of(step.ports.accesses, &codegen::Access::is_indirect))
    return "they go by indices, which a recording does not hold";
  double total = 0;
  bool fits = true;
  for (const expression::Vertex& vertex : graph.vertices) {
    if (vertex.kind != expression::Kind::data) continue;
    total += bytes_of(vertex);
    fits = fits && bytes_of(vertex) + (1 << 20) <= static_cast<double>(device.max_allocation);
  }
  return fits && 2 * total <= static_cast<double>(device.global_memory)
             ? ""
             : "their arrays are too large to tune on this device";
}

WorkloadStep plan_step(const Template& tmpl, const std::string& text, Precision precision,
                       const DeviceInfo& device) {
  const expression::Graph graph = runtime::read_step(text, tmpl).graph;
  const planner::Plan plan =
      planner::make_plan(graph, {kernels::elementwise_matcher(), kernels::chain_matcher(),
                                 device.max_argument_bytes, precision});
  if (plan.empty()) throw ValueError("its graph computes nothing");
  const planner::Step& step = plan.back();
  RecordedStep recorded{text, step.problem, least_bytes(step, graph), planner::spell_formula(step)};
  recorded.problem.formula = planner::formula_of(step);
  WorkloadStep planned{&tmpl, std::make_shared<const RecordedStep>(std::move(recorded))};
  if (plan.size() > 1) {
    planned.cannot_run = fmt::format("on {} they take several kernels", device.name);
  } else if (step.template_name != tmpl.name) {
    throw ValueError(
        fmt::format("its graph is a step of {}, not of {}", step.template_name, tmpl.name));
  } else if (step.ports.uses(float64) && !device.has_float64) {
    planned.cannot_run = fmt::format("{} has no float64", device.name);
  }
  planned.cannot_be_timed =
      planned.cannot_run.empty() ? obstacle_to_timing(step, graph, device) : planned.cannot_run;
  return planned;
}

/// The cells for people must not say one thing while another is tuned.
void check_agrees(const WorkloadRow& row, const WorkloadStep& step) {
  const kernels::Problem& problem = step.recorded->problem;
  bool agrees = row.exact_name == step.tmpl->name && row.dtype == problem.dtype;
  for (const auto& [name, value] : problem.sizes) {
    const auto given = row.sizes.find(support::lower_case(name));
    agrees = agrees && (given == row.sizes.end() || given->second == value);
  }
  if (agrees || !step.cannot_run.empty()) return;
  throw ValueError(fmt::format(
      "the row is not that of its step, which is {} {} at {}; to tune another shape, empty its "
      "cells {} and {}",
      step.tmpl->name, name_of(problem.dtype), to_string(problem.sizes), runtime::step_column,
      runtime::graph_column));
}

/// The steps of one file.
class StepTable {
 public:
  StepTable(const Registry& templates, const DeviceInfo& device)
      : templates_(templates), device_(device) {}

  void note_graph(const WorkloadRow& row) {
    if (row.graph.empty()) return;
    if (support::fingerprint(row.graph) != row.step) {
      throw ValueError(fmt::format("the step is damaged: {} is not the checksum of {}",
                                   runtime::step_column, runtime::graph_column));
    }
    graphs_.try_emplace(row.step, row.graph);
  }

  const WorkloadStep& step_of(const WorkloadRow& row) {
    const Precision precision = row.precision.value_or(Precision::ieee);
    auto known = steps_.find({row.step, precision});
    if (known == steps_.end()) {
      const auto graph = graphs_.find(row.step);
      if (graph == graphs_.end()) {
        throw ValueError(fmt::format("no row has the {} of the step '{}'", runtime::graph_column,
                                     support::printable(row.step.substr(0, 32))));
      }
      known =
          steps_
              .emplace(std::pair(row.step, precision),
                       plan_step(templates_.at(row.exact_name), graph->second, precision, device_))
              .first;
    }
    check_agrees(row, known->second);
    return known->second;
  }

 private:
  const Registry& templates_;
  const DeviceInfo& device_;
  std::map<std::string, std::string> graphs_;
  std::map<std::pair<std::string, Precision>, WorkloadStep> steps_;
};

bool is_selected(const Filter& filter, const WorkloadStep& step) {
  const auto lets_through = [](const auto& list, const auto& value) {
    return list.empty() || contains(list, value);
  };
  const kernels::Problem& problem = step.recorded->problem;
  const bool has_precision = Task{step.tmpl, problem.dtype}.has_precision();
  return lets_through(filter.templates, step.tmpl) && lets_through(filter.dtypes, problem.dtype) &&
         (!has_precision || lets_through(filter.precisions, problem.precision)) &&
         filter.lets_through(problem.pattern);
}

}  // namespace

void read_workloads(const Options& options, const DeviceInfo& device,
                    const std::function<void(const WorkloadRow&, const WorkloadStep*)>& take) {
  for (const std::string& file : options.workloads) {
    const std::string bytes = support::read_file(support::to_path(file), max_workload_bytes);
    StepTable steps(options.templates, device);
    // A spreadsheet program may have sorted the rows.
    if (has_recorded_steps(bytes)) {
      read_table(bytes, file, options.templates,
                 [&](const WorkloadRow& row) { steps.note_graph(row); });
    }
    const auto take_row = [&](const WorkloadRow& row) {
      if (row.step.empty()) return take(row, nullptr);
      const WorkloadStep& step = steps.step_of(row);
      if (is_selected(options.selection, step)) take(row, &step);
    };
    for (const std::string& part : read_table(bytes, file, options.templates, take_row))
      say(fmt::format("{}: passing over {}.", file, part));
  }
}

Declarations recorded_declarations(const std::vector<std::string>& files,
                                   const Declarations& named) {
  std::map<std::string, kernels::DeclarationText> latest;
  for (const std::string& file : files) {
    // A pipe can be read only once.
    if (std::error_code ignored; !std::filesystem::is_regular_file(support::to_path(file), ignored))
      continue;
    const std::string bytes = support::read_file(support::to_path(file), max_workload_bytes);
    if (!has_recorded_steps(bytes)) continue;
    read_table(bytes, file, kernels::builtin_templates(), [&](const WorkloadRow& row) {
      if (!row.declaration.empty())
        latest.insert_or_assign(row.exact_name, runtime::read_declaration_text(row.declaration));
    });
  }
  for (const kernels::DeclarationText& text : named)
    latest.erase(kernels::parse_declaration(text).name);
  Declarations declarations;
  for (auto& [name, text] : latest) declarations.push_back(std::move(text));
  return declarations;
}

}  // namespace tilewright::tuner
