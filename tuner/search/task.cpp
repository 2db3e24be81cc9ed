#include "tuner/search/task.hpp"

#include <algorithm>
#include <numeric>

#include <fmt/format.h>

#include "core/layout.hpp"
#include "kernel/candidate.hpp"

namespace tilewright::tuner {
namespace {

int64_t largest_array(const Template& tmpl, const Sizes& sizes) {
  const auto count = [&](const std::string& axes) {
    return core::count(kernels::shape_of(axes, sizes));
  };
  return std::max({count(tmpl.exercise.a), count(tmpl.exercise.b), count(tmpl.exercise.result)});
}

}  // namespace

std::string Task::name() const {
  const std::string name = fmt::format("{} {}", tmpl->name, name_of(dtype));
  return precision == Precision::ieee ? name : fmt::format("{} {}", name, name_of(precision));
}

kernels::Problem Task::problem(const Sizes& sizes) const {
  return kernels::plain_problem(sizes, dtype, precision);
}

bool Task::has_precision() const { return dtype == float32 && is_product(*tmpl); }

Task task_of(const profile::Entry& entry) {
  return {.tmpl = &kernels::find_template(entry.template_name),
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

std::vector<const Template*> all_templates() {
  std::vector<const Template*> all;
  for (const Template& each : kernels::registry()) all.push_back(&each);
  return all;
}

std::vector<const Template*> templates_named(const std::string& name) {
  std::vector<const Template*> family = all_templates();
  std::erase_if(family, [&](const Template* each) { return each->family != name; });
  return family.empty() ? std::vector{&kernels::find_template(name)} : family;
}

bool is_tunable(DType dtype) {
  return std::find(tunable_dtypes.begin(), tunable_dtypes.end(), dtype) != tunable_dtypes.end();
}

bool is_product(const Template& tmpl) { return contains(tmpl.sizes, std::string("K")); }

std::string program_key(const Template& tmpl, const Candidate& candidate) {
  std::string key = candidate.variant;
  for (const kernels::Parameter& parameter : tmpl.variant(candidate.variant).parameters) {
    if (parameter.compiled) key += fmt::format(" {}", candidate.parameters.at(parameter.name));
  }
  return key;
}

std::string format_sizes(const Template& tmpl, const Sizes& sizes) {
  std::vector<int64_t> values;
  for (const std::string& name : tmpl.sizes) {
    if (name != "batch" || sizes.batch > 1) values.push_back(sizes[name]);
  }
  return fmt::to_string(fmt::join(values, "x"));
}

double volume(const Sizes& sizes) {
  double product = 1;
  for (const int64_t size : {sizes.m, sizes.n, sizes.k, sizes.batch})
    product *= static_cast<double>(size);
  return product;
}

int64_t elements(const Template& tmpl, const Sizes& sizes) {
  int64_t total = 0;
  for (const std::string& axes : {tmpl.exercise.a, tmpl.exercise.b, tmpl.exercise.result}) {
    total += core::count(kernels::shape_of(axes, sizes));
  }
  return total;
}

double bytes_moved(const Task& task, const Sizes& sizes) {
  return static_cast<double>(elements(*task.tmpl, sizes) * size_of(task.dtype));
}

double operations(const Task& task, const Sizes& sizes) {
  return is_product(*task.tmpl) ? 2 * volume(sizes) : 0;
}

int alignment_class(const Sizes& sizes, DType dtype) {
  // Vectors have up to 4 elements, or up to 16 bytes.
  const int64_t widest = size_of(dtype) == 2 ? 8 : 4;
  int64_t code = sizes.batch > 1 ? 1 : 0;
  for (const int64_t size : {sizes.m, sizes.n, sizes.k}) code = 16 * code + std::gcd(size, widest);
  return static_cast<int>(code);
}

bool fits_device(const Template& tmpl, DType dtype, const Sizes& sizes, const DeviceInfo& device) {
  // Three arrays of the largest size, with room for guards and for others on the device.
  const int64_t bytes = largest_array(tmpl, sizes) * static_cast<int64_t>(size_of(dtype));
  return bytes + (1 << 20) <= std::min(device.max_allocation, device.global_memory / 5);
}

std::vector<Sizes> default_shapes(const Template& tmpl, DType dtype, const DeviceInfo& device,
                                  size_t count, uint64_t seed) {
  // A CPU core does about half the arithmetic of a large GPU's compute unit, of which it has 128.
  const double scale =
      std::min(static_cast<double>(device.compute_units) / (device.is_cpu ? 256 : 128), 1.0);
  Random random(seed);
  std::vector<Sizes> shapes;
  for (size_t index = 0; shapes.size() < count && index < 100 * count; ++index) {
    const Sizes sizes = tmpl.exercise.draw(random, index, scale);
    if (fits_device(tmpl, dtype, sizes, device)) index_in(shapes, sizes);
  }
  return shapes;
}

}  // namespace tilewright::tuner
