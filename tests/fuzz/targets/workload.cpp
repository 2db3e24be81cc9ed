// A workload is refused, or gives tasks that can be tuned.
#include "tuner/workload/workload.hpp"

#include "tests/fuzz/targets/target.hpp"

void tilewright::fuzzing::fuzz(std::string_view bytes) {
  static const std::string file = folder() / "workload.csv";
  write(file, bytes);
  tuner::Options options;
  options.templates = kernels::builtin_templates();
  options.workloads = {file};
  options.selection.by_columns = bytes.size() % 2 == 1;
  const core::DeviceInfo device;
  std::vector<tuner::Task> tasks;
  try {
    tasks = tuner::tasks_of(options, device);
  } catch (const Error& error) {
    return require(std::string_view(error.what()).starts_with(file));
  }
  for (const tuner::Task& task : tasks) {
    require(!task.shapes.empty() && task.weights.size() == task.shapes.size());
    for (const core::Sizes& sizes : task.shapes)
      require(task.step_at(sizes) != nullptr ||
              tuner::fits_device(*task.tmpl, task.dtype, sizes, device));
    for (const int64_t calls : task.calls) require(calls > 0);
  }
}
