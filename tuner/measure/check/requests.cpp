#include "tuner/measure/check/requests.hpp"

#include <cmath>
#include <map>
#include <set>

#include <fmt/format.h>

#include "profile/library.hpp"
#include "tuner/measure/check/checks.hpp"
#include "tuner/measure/check/operation.hpp"

namespace tilewright::tuner::device_check {
namespace {

constexpr size_t sampled_shapes = 32;

/// An array to reduce, and the step that does it.
struct ReducedArray {
  Shape shape;
  int64_t axis;
  StepInfo step;
};

/// A vector, and a matrix along each axis. They have several tiles, the last of them partial.
std::vector<ReducedArray> reduced_arrays(const Context& context) {
  const auto along = [&](const Shape& shape, int64_t axis) {
    return ReducedArray{shape, axis, step_of_reduction(context, shape, axis)};
  };
  return {along({1, 70'003}, 1), along({179, 181}, 1), along({179, 181}, 0)};
}

/// How far a shape is from a million elements, which take many groups and are still quick to check.
double misfit(const Template& tmpl, const Sizes& sizes) {
  return std::abs(std::log2(static_cast<double>(elements(tmpl, sizes))) - 20);
}

/// A kernel that the library chooses for a template.
struct ChosenKernel {
  int64_t width = 0;
  /// One of the sampled shapes that get it, and how many do.
  Sizes shape;
  size_t count = 0;
};

class Lister {
 public:
  Lister(const Options& options, const DeviceInfo& device, const Context& context)
      : options_(options),
        device_(device),
        profiles_(device, options.templates),
        operators_template_(step_of_operators(context).template_name),
        reduced_(reduced_arrays(context)) {}

  std::vector<Request> run() && {
    const std::vector<const Template*>& named = options_.selection.templates;
    const std::vector<DType> checked = dtypes();
    for (const Template* tmpl : named.empty() ? options_.templates.all() : named) {
      if (tmpl->declaration) {
        add_declared(*tmpl);
        continue;
      }
      for (const DType dtype : checked) {
        const Task task{tmpl, dtype};
        if (tmpl->name == operators_template_) add_operators(task);
        for (const ReducedArray& reduced : reduced_) {
          if (tmpl->name == reduced.step.template_name) add_reductions(task, reduced);
        }
        if (is_tunable(dtype) && (is_floating(dtype) || !tmpl->needs_floats)) add_exercises(task);
        if (!task.has_precision() || !device_.has_ptx) continue;
        for (const Precision precision : {Precision::tf32x3, Precision::tf32})
          add_exercises({.tmpl = tmpl, .dtype = dtype, .precision = precision});
      }
    }
    return std::move(requests_);
  }

 private:
  std::vector<DType> dtypes() const {
    const std::vector<DType>& named = options_.selection.dtypes;
    if (contains(named, float64) && !device_.has_float64)
      throw Error(fmt::format("{} has no float64", device_.name));
    if (!named.empty()) return named;
    std::vector<DType> all = all_dtypes(device_);
    std::reverse(all.begin(), all.end());
    std::erase_if(all, [&](DType dtype) {
      return !options_.checks_all && !is_floating(dtype) &&
             !contains({boolean, int32, int64}, dtype);
    });
    return all;
  }

  /// The commonest first.
  std::vector<ChosenKernel> uses_of(const Task& task) {
    std::map<std::string, ChosenKernel> by_program;
    for (const Sizes& shape : default_shapes(*task.tmpl, task.dtype, device_, sampled_shapes, 0)) {
      const Candidate chosen = profiles_.choose(*task.tmpl, task.problem(shape)).front().candidate;
      ChosenKernel& use = by_program[program_key(*task.tmpl, chosen)];
      if (use.count++ == 0 || misfit(*task.tmpl, shape) < misfit(*task.tmpl, use.shape))
        use.shape = shape;
      const auto width = chosen.parameters.find("vector_width");
      use.width = width == chosen.parameters.end() ? 1 : width->second;
    }
    std::vector<ChosenKernel> uses;
    uses.reserve(by_program.size());
    for (const auto& [program, use] : by_program) uses.push_back(use);
    std::ranges::stable_sort(uses, std::greater(), &ChosenKernel::count);
    return uses;
  }

  /// Operators are fused into every template, and so run at the widths of them all.
  std::set<int64_t> widths(DType dtype) {
    if (options_.checks_all) return {1, 2, 4, 8, 16};
    std::set<int64_t> found;
    for (const Template* tmpl : options_.templates.all()) {
      if (tmpl->declaration) continue;
      const std::vector<ChosenKernel> uses = uses_of({tmpl, dtype});
      if (!uses.empty()) found.insert(uses.front().width);
    }
    return found;
  }

  void add(const Task& task, Texts operations, std::vector<Candidate> candidates,
           const std::vector<Sizes>& shapes) {
    requests_.push_back(request_for(task, Action::check, std::move(candidates), shapes));
    requests_.back().operations = std::move(operations);
  }

  void add_operators(const Task& task) {
    const std::vector<CheckedOperation> operations = operations_for(task.dtype, device_);
    // Compile time grows faster than a kernel, and bfloat16 adds its rounding to each operator.
    const size_t most = task.dtype == bfloat16 ? 12 : 24;
    std::vector<Texts> kernels((operations.size() - 1) / most + 1);
    // Dealt in turn, since the costly ones stand together.
    for (size_t at = 0; at < operations.size(); ++at)
      kernels[at % kernels.size()].push_back(operations[at].name());
    for (const int64_t width : widths(task.dtype)) {
      for (const Texts& names : kernels) add(task, names, {{"", {{"vector_width", width}}}}, {});
    }
  }

  void add_reductions(const Task& task, const ReducedArray& reduced) {
    Sizes sizes = task.tmpl->all_sizes();
    for (const auto& [name, value] : reduced.step.sizes) sizes.set(name, value);
    for (const std::string& name : reduction_names()) {
      // The exercises sum, and finding a position takes the most of the other code.
      if (!options_.checks_all && name != "argmax") continue;
      add(task, {name}, {}, {sizes});
      requests_.back().reduced_shape = reduced.shape;
      requests_.back().reduced_axis = reduced.axis;
    }
  }

  void add_exercises(const Task& task) {
    add(task, {}, {}, {ragged_shape(*task.tmpl)});
    std::vector<ChosenKernel> uses = uses_of(task);
    if (!options_.checks_all && !uses.empty()) uses.resize(1);
    for (const ChosenKernel& use : uses) add(task, {}, {}, {use.shape});
  }

  /// A user's template runs only on the sizes that the user gave.
  void add_declared(const Template& tmpl) {
    for (const Task& task : options_.tasks) {
      if (task.tmpl != &tmpl) continue;
      const std::vector<Sizes>& shapes = task.is_broad ? tmpl.exercise.shapes : task.shapes;
      if (shapes.empty())
        throw UsageError(fmt::format("{} declares no \"shapes\"; give a --shape", tmpl.name));
      for (const Sizes& sizes : shapes) add(task, {}, {}, {sizes});
    }
  }

  const Options& options_;
  const DeviceInfo& device_;
  profile::Library profiles_;
  std::string operators_template_;
  std::vector<ReducedArray> reduced_;
  std::vector<Request> requests_;
};

}  // namespace

std::vector<Request> list_requests(const Options& options, const DeviceInfo& device) {
  return Lister(options, device, Context(options.find_device())).run();
}

std::string subject_of(const Request& request) {
  const Task task = request.task();
  const std::string names = fmt::to_string(fmt::join(request.operations, ", "));
  if (checks_operators(request))
    return fmt::format("{} {}, width {}", names, name_of(task.dtype), width_of(request));
  return fmt::format("{}{}{} at {}", names, names.empty() ? "" : " by ", task.name(),
                     format_sizes(*task.tmpl, request.shapes.front()));
}

}  // namespace tilewright::tuner::device_check
