#include "tuner/workload/workload.hpp"

#include <algorithm>
#include <map>

#include <fmt/format.h>

#include "profile/reader.hpp"
#include "runtime/session.hpp"
#include "support/files.hpp"
#include "support/text.hpp"
#include "tuner/run/progress.hpp"
#include "tuner/workload/table.hpp"

namespace tilewright::tuner {
namespace {

using Templates = std::vector<const Template*>;
using Texts = std::vector<std::string>;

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
  std::erase_if(templates, [&](const Template* tmpl) { return !sizes_for(*tmpl, row, known); });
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
          if (row.calls != 0) add(task, sizes, row.calls.value_or(1));
        }
      }
    }
  }

  std::vector<Task> finish() {
    for (const auto& [reason, count] : left_out_)
      say(fmt::format("Leaving out {} of the workload's calls: {}.", count, reason));
    for (Task& task : tasks_) {
      task.weights.assign(task.shapes.size(), 1);
      if (!has_calls_) task.calls.clear();
    }
    return std::move(tasks_);
  }

 private:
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
    return fits_device(*task.tmpl, task.dtype, sizes, device_)
               ? ""
               : "their shapes are too large to tune on this device";
  }

  void add(const Task& key, const Sizes& sizes, int64_t calls) {
    if (const std::string reason = obstacle(key, sizes); !reason.empty())
      return count(left_out_[reason], calls);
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
  }

  const Registry& templates_;
  const Filter& selection_;
  const DeviceInfo& device_;
  std::vector<Task> tasks_;
  std::vector<std::string> names_;
  /// Where each task has each of its shapes.
  std::map<std::pair<size_t, std::string>, size_t> places_;
  std::map<std::string, int64_t> left_out_;
  bool has_calls_ = false;
};

}  // namespace

std::vector<Task> tasks_of(const Options& options, const DeviceInfo& device) {
  if (options.workloads.empty()) return options.tasks;
  Workload workload(options, device);
  for (const std::string& file : options.workloads) {
    const std::vector<std::string> passed_over =
        read_table(support::read_file(file, max_workload_bytes), file, options.templates,
                   [&](const WorkloadRow& row) { workload.add(row); });
    for (const std::string& part : passed_over)
      say(fmt::format("{}: passing over {}.", file, part));
  }
  std::vector<Task> tasks = workload.finish();
  if (tasks.empty()) {
    throw Error(fmt::format("{}: no shape is left to tune", fmt::join(options.workloads, ", ")));
  }
  return tasks;
}

}  // namespace tilewright::tuner
