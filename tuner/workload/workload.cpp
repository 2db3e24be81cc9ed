#include "tuner/workload/workload.hpp"

#include <algorithm>
#include <map>

#include <fmt/format.h>

#include "profile/reader.hpp"
#include "runtime/session.hpp"
#include "support/text.hpp"
#include "tuner/run/progress.hpp"
#include "tuner/workload/ranges.hpp"
#include "tuner/workload/steps.hpp"

namespace tilewright::tuner {
namespace {

using Templates = std::vector<const Template*>;

bool is_batch(const std::string& column, const Registry& known) {
  return std::ranges::any_of(known.all(), [&](const Template* tmpl) {
    return std::ranges::any_of(tmpl->sizes, [&](const kernels::SizeInfo& size) {
      return size.is_batch && support::lower_case(size.name) == column;
    });
  });
}

/// "N, or M and N, or M, N and K".
std::string list_required_sizes(const Registry& known) {
  Texts lists;
  for (const Template* tmpl : known.all()) {
    if (tmpl->needs_naming) continue;
    std::string list = fmt::to_string(fmt::join(required_sizes(*tmpl), ", "));
    if (const size_t last = list.rfind(','); last != std::string::npos)
      list.replace(last, 1, " and");
    index_in(lists, list);
  }
  return fmt::to_string(fmt::join(lists, ", or "));
}

/// Nothing if the row has other sizes than the template. Where the row names its template, it may
/// fill the other columns with 0 or 1.
std::optional<Sizes> sizes_for(const Template& tmpl, const WorkloadRow& row,
                               const Registry& known) {
  std::map<std::string, int64_t> given = row.sizes;
  const Texts in_order = positional_sizes(tmpl, row.shape.size());
  if (row.shape.size() > in_order.size()) return std::nullopt;
  for (size_t at = 0; at < row.shape.size(); ++at) {
    if (given.emplace(support::lower_case(in_order[at]), row.shape[at]).first->second !=
        row.shape[at])
      throw ValueError(fmt::format("the shape and the column {} disagree", in_order[at]));
  }
  Sizes sizes;
  for (const kernels::SizeInfo& size : tmpl.sizes) {
    const auto value = given.extract(support::lower_case(size.name));
    if (value.empty() && !size.is_batch) return std::nullopt;
    sizes.set(size.name, value.empty() ? 1 : value.mapped());
  }
  for (const auto& [column, value] : given) {
    if (value > 1 || (row.template_name.empty() && !is_batch(column, known))) return std::nullopt;
  }
  if (sizes.volume() > profile::max_size) throw ValueError("the shape is too large");
  return sizes;
}

/// The templates that a row can mean.
Templates templates_for(const WorkloadRow& row, const Registry& known) {
  const Templates named =
      row.template_name.empty() ? known.all() : templates_named(row.template_name, known);
  Templates templates = named;
  std::erase_if(templates, [&](const Template* tmpl) {
    return (tmpl->needs_naming && row.template_name.empty()) || !sizes_for(*tmpl, row, known);
  });
  if (templates.empty() && !row.template_name.empty()) {
    throw ValueError(fmt::format("the sizes of {} are {}", row.template_name,
                                 fmt::join(named.front()->size_names(), ", ")));
  }
  if (templates.empty())
    throw ValueError("the sizes fit no template; give " + list_required_sizes(known));
  std::erase_if(templates, [&](const Template* tmpl) {
    return !row.transposes.empty() && !tmpl->transposes.empty() &&
           tmpl->transposes != row.transposes;
  });
  if (templates.empty())
    throw ValueError("no template of the row has these transposes; give NN, NT, TN or TT");
  return templates;
}

/// A row's own value, if the flags let it through; else the flags', or the usual one.
template <class Value>
std::vector<Value> chosen(const std::optional<Value>& own, const std::vector<Value>& flagged,
                          Value usual) {
  if (!own) return flagged.empty() ? std::vector{usual} : flagged;
  return flagged.empty() || contains(flagged, *own) ? std::vector{*own} : std::vector<Value>{};
}

/// Nothing is fused into a plain kernel, so its step is its exercise. A kernel whose inputs need
/// certain values gets those only from its declaration.
bool is_tuned_as_declared(const Template& tmpl) {
  const auto has_filling = [](const kernels::DeclaredArgument& argument) {
    return argument.filling.range || argument.filling.data;
  };
  return tmpl.declaration && (!tmpl.declaration->is_fused ||
                              std::ranges::any_of(tmpl.declaration->arguments, has_filling));
}

class Workload {
 public:
  Workload(const Options& options, const DeviceInfo& device)
      : templates_(options.templates), selection_(options.selection), device_(device) {}

  void add(const WorkloadRow& row) {
    has_calls_ = has_calls_ || row.calls.has_value();
    for (const Template* tmpl : templates_for(row, templates_)) {
      if (!selection_.templates.empty() && !contains(selection_.templates, tmpl)) continue;
      for (const DType dtype : chosen(row.dtype, selection_.dtypes, float32)) {
        Task task{selection_.row_major(*tmpl, templates_), dtype};
        const Sizes sizes = selection_.row_major(*tmpl, sizes_for(*tmpl, row, templates_).value());
        for (const Precision precision :
             task.has_precision() ? chosen(row.precision, selection_.precisions, Precision::ieee)
                                  : std::vector{Precision::ieee}) {
          task.precision = precision;
          if (row.calls != 0) add_in_each_pattern(task, sizes, row.calls.value_or(1));
        }
      }
    }
  }

  void add(const WorkloadStep& step, int64_t calls) {
    has_calls_ = true;
    if (calls == 0) return;
    if (!step.cannot_be_timed.empty()) return count(left_out_[step.cannot_be_timed], calls);
    const kernels::Problem& problem = step.recorded->problem;
    Task key{.tmpl = step.tmpl, .dtype = problem.dtype, .precision = problem.precision};
    if (!is_tuned_as_declared(*step.tmpl)) key.formula = problem.formula;
    const std::optional<size_t> at = add(key, problem.sizes, calls);
    if (!at || key.formula.empty()) return;
    Alike& alike = steps_[{*at, step.recorded->graph}];
    alike.step = step.recorded;
    count(alike.calls, calls);
  }

  std::vector<Task> finish() {
    for (const auto& [reason, count] : left_out_)
      say(fmt::format("Leaving out {} of the workload's calls: {}.", count, reason));
    keep_most_called_steps();
    double untimed_calls = 0;
    for (const auto& [reason, count] : left_out_) untimed_calls += static_cast<double>(count);
    for (Task& task : tasks_) {
      if (!task.formula.empty()) gather_ranges(task);
      task.workload_microseconds = untimed_calls * launch_microseconds;
      task.weights.assign(task.shapes.size(), 1);
      if (!has_calls_) task.calls.clear();
    }
    return std::move(tasks_);
  }

 private:
  struct Alike {
    std::shared_ptr<const RecordedStep> step;
    int64_t calls = 0;
  };

  /// Steps of one formula and size can differ in offsets, strides and scalars.
  void keep_most_called_steps() {
    std::map<std::pair<size_t, std::string>, Alike> most;
    for (const auto& [key, alike] : steps_) {
      Alike& known = most[{key.first, to_string(alike.step->problem.sizes)}];
      if (alike.calls > known.calls) known = alike;
    }
    for (const auto& [key, alike] : most) tasks_[key.first].steps.push_back(alike.step);
  }

  static void count(int64_t& total, int64_t calls) {
    total = std::min(total + calls, int64_t{1} << 53);
  }

  /// Empty if it can be tuned.
  std::string obstacle(const Task& task, const Sizes& sizes) const {
    if (!is_tunable(task.dtype)) return fmt::format("{} cannot be tuned", name_of(task.dtype));
    try {
      runtime::check_dtype(device_, task.dtype);
    } catch (const TypeError& error) {
      return error.what();
    }
    if (find_too_small(*task.tmpl, sizes) != nullptr)
      return "a size of 0 or 1 leaves nothing to tune";
    return !task.formula.empty() || fits_device(*task.tmpl, task.dtype, sizes, device_)
               ? ""
               : "their shapes are too large to tune on this device";
  }

  /// A shape alone does not tell which the program has.
  void add_in_each_pattern(Task key, const Sizes& sizes, int64_t calls) {
    for (const std::string& pattern : key.tmpl->pattern_names(sizes)) {
      key.pattern = pattern;
      if (selection_.lets_through(pattern) && !add(key, sizes, calls)) return;
    }
  }

  /// Returns the place of the task, unless the calls are left out.
  std::optional<size_t> add(const Task& key, const Sizes& sizes, int64_t calls) {
    if (const std::string reason = obstacle(key, sizes); !reason.empty()) {
      count(left_out_[reason], calls);
      return std::nullopt;
    }
    const size_t at = index_in(names_, key.name());
    if (at == tasks_.size()) tasks_.push_back(key);
    Task& task = tasks_[at];
    const auto [place, is_new] =
        places_.try_emplace({at, format_sizes(*key.tmpl, sizes)}, task.shapes.size());
    if (places_.size() > max_workload_shapes)
      throw ValueError(fmt::format("more than {} different shapes", max_workload_shapes));
    if (is_new) {
      task.shapes.push_back(sizes);
      task.calls.push_back(0);
    }
    count(task.calls[place->second], calls);
    return at;
  }

  const Registry& templates_;
  const Filter& selection_;
  const DeviceInfo& device_;
  std::vector<Task> tasks_;
  std::vector<std::string> names_;
  /// Where each task has each of its shapes.
  std::map<std::pair<size_t, std::string>, size_t> places_;
  /// By task and graph.
  std::map<std::pair<size_t, std::string>, Alike> steps_;
  std::map<std::string, int64_t> left_out_;
  bool has_calls_ = false;
};

}  // namespace

std::vector<Task> tasks_of(const Options& options, const DeviceInfo& device) {
  if (options.workloads.empty()) return options.tasks;
  Workload workload(options, device);
  read_workloads(options, device, [&](const WorkloadRow& row, const WorkloadStep* step) {
    step != nullptr ? workload.add(*step, row.calls.value_or(1)) : workload.add(row);
  });
  std::vector<Task> tasks = workload.finish();
  if (tasks.empty()) {
    throw Error(fmt::format("{}: no shape is left to tune", fmt::join(options.workloads, ", ")));
  }
  return tasks;
}

}  // namespace tilewright::tuner
