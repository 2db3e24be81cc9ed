#include "tuner/workload/workload.hpp"

#include <algorithm>
#include <map>

#include <fmt/format.h>

#include "profile/reader.hpp"
#include "runtime/session.hpp"
#include "support/files.hpp"
#include "tuner/run/progress.hpp"
#include "tuner/workload/table.hpp"

namespace tilewright::tuner {
namespace {

using Templates = std::vector<const Template*>;

/// Nothing if the row has other sizes than the template. Where the row names its template, it may
/// fill the other columns with 0 or 1.
std::optional<Sizes> sizes_for(const Template& tmpl, const WorkloadRow& row) {
  std::map<std::string, int64_t> given = row.sizes;
  if (row.shape.size() > tmpl.sizes.size()) return std::nullopt;
  for (size_t at = 0; at < row.shape.size(); ++at) {
    if (given.emplace(tmpl.sizes[at], row.shape[at]).first->second != row.shape[at])
      throw ValueError(fmt::format("the shape and the column {} disagree", tmpl.sizes[at]));
  }
  Sizes sizes;
  for (const std::string& name : tmpl.sizes) {
    const auto value = given.extract(name);
    if (value.empty() && name != "batch") return std::nullopt;
    if (!value.empty()) sizes[name] = value.mapped();
  }
  for (const auto& [name, value] : given) {
    if (value > 1 || (row.template_name.empty() && name != "batch")) return std::nullopt;
  }
  if (volume(sizes) > profile::max_size) throw ValueError("the shape is too large");
  return sizes;
}

/// The templates that a row can mean.
Templates templates_for(const WorkloadRow& row) {
  const Templates named =
      row.template_name.empty() ? all_templates() : templates_named(row.template_name);
  Templates templates = named;
  std::erase_if(templates, [&](const Template* tmpl) { return !sizes_for(*tmpl, row); });
  if (templates.empty() && !row.template_name.empty()) {
    throw ValueError(fmt::format("the sizes of {} are {}", row.template_name,
                                 fmt::join(named.front()->sizes, ", ")));
  }
  if (templates.empty())
    throw ValueError("the sizes fit no template; give N, or M and N, or M, N and K");
  std::erase_if(templates, [&](const Template* tmpl) {
    return !row.transposes.empty() && is_product(*tmpl) &&
           !tmpl->name.ends_with('_' + row.transposes);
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
  Workload(const Filter& selection, const DeviceInfo& device)
      : selection_(selection), device_(device) {}

  void add(const WorkloadRow& row) {
    has_calls_ = has_calls_ || row.calls.has_value();
    for (const Template* tmpl : templates_for(row)) {
      if (!selection_.templates.empty() && !contains(selection_.templates, tmpl)) continue;
      for (const DType dtype : chosen(row.dtype, selection_.dtypes, float32)) {
        Task task{selection_.row_major(*tmpl), dtype};
        const Sizes sizes = selection_.row_major(*tmpl, sizes_for(*tmpl, row).value());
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
    for (const std::string& name : task.tmpl->sizes) {
      if (sizes[name] < (name == "batch" ? 1 : 2)) return "a size of 0 or 1 leaves nothing to tune";
    }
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
        places_.try_emplace({at, sizes.m, sizes.n, sizes.k, sizes.batch}, task.shapes.size());
    if (places_.size() > max_workload_shapes)
      throw ValueError(fmt::format("more than {} different shapes", max_workload_shapes));
    if (is_new) {
      task.shapes.push_back(sizes);
      task.calls.push_back(0);
    }
    count(task.calls[place->second], calls);
  }

  const Filter& selection_;
  const DeviceInfo& device_;
  std::vector<Task> tasks_;
  std::vector<std::string> names_;
  /// Where each task has each of its shapes.
  std::map<std::tuple<size_t, int64_t, int64_t, int64_t, int64_t>, size_t> places_;
  std::map<std::string, int64_t> left_out_;
  bool has_calls_ = false;
};

}  // namespace

std::vector<Task> tasks_of(const Options& options, const DeviceInfo& device) {
  if (options.workloads.empty()) return options.tasks;
  Workload workload(options.selection, device);
  for (const std::string& file : options.workloads) {
    const std::vector<std::string> passed_over =
        read_table(support::read_file(file, max_workload_bytes), file,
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
