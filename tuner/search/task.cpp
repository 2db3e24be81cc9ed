#include "tuner/search/task.hpp"

#include <algorithm>

#include <fmt/format.h>

namespace tilewright::tuner {

std::string Task::name() const {
  const std::string name = fmt::format("{} {}", tmpl->name, name_of(dtype));
  return precision == Precision::ieee ? name : fmt::format("{} {}", name, name_of(precision));
}

kernels::Problem Task::problem(const Sizes& sizes) const {
  return tmpl->problem(sizes, dtype, precision);
}

bool Task::fits(const Candidate& candidate, const Sizes& sizes, const DeviceInfo& device) const {
  const auto& find_fault = tmpl->variant(candidate.variant).find_fault_at_sizes;
  return !find_fault || !find_fault({candidate.parameters, device, problem(sizes)});
}

bool Task::has_precision() const { return dtype == float32 && tmpl->has_precision; }

Task task_of(const profile::Entry& entry, const Registry& templates) {
  return {.tmpl = &templates.at(entry.template_name),
          .dtype = entry.dtype,
          .precision = entry.precision};
}

std::string describe(const std::vector<Task>& tasks) {
  std::string text;
  for (const Task& task : tasks) {
    text += task.name();
    for (const Sizes& sizes : task.shapes)
      text += fmt::format(" {}", format_sizes(*task.tmpl, sizes));
    text += fmt::format("; {}\n", fmt::join(task.calls, " "));
  }
  return text;
}

std::vector<const Template*> templates_named(const std::string& name, const Registry& templates) {
  std::vector<const Template*> family = templates.all();
  std::erase_if(family, [&](const Template* each) { return each->family != name; });
  return family.empty() ? std::vector{&templates.at(name)} : family;
}

bool is_tunable(DType dtype) {
  return std::find(tunable_dtypes.begin(), tunable_dtypes.end(), dtype) != tunable_dtypes.end();
}

std::string program_key(const Template& tmpl, const Candidate& candidate) {
  std::string key = candidate.variant;
  for (const kernels::Parameter& parameter : tmpl.variant(candidate.variant).parameters) {
    if (parameter.compiled) key += fmt::format(" {}", candidate.parameters.at(parameter.name));
  }
  return key;
}

double bytes_moved(const Task& task, const Sizes& sizes) {
  return static_cast<double>(elements(*task.tmpl, sizes) * size_of(task.dtype));
}

double operations(const Task& task, const Sizes& sizes) {
  return task.tmpl->multiply_adds ? 2 * task.tmpl->multiply_adds(sizes) : 0;
}

}  // namespace tilewright::tuner
