#include "templates/declared/declared.hpp"

#include <algorithm>

#include <fmt/format.h>
#include <tilewright/error.hpp>

#include "kernel/candidate.hpp"
#include "templates/declared/fingerprint.hpp"
#include "templates/declared/launches.hpp"
#include "templates/declared/operation.hpp"
#include "templates/declared/program.hpp"

namespace tilewright::kernels {
namespace {

/// How many candidates are tried, where the default one is not valid, before giving up.
constexpr size_t max_tries = 20'000;

Parameters defaults_of(const Variant& variant) {
  Parameters parameters;
  for (const Parameter& each : variant.parameters) parameters[each.name] = each.default_value;
  return parameters;
}

/// The defaults if they are valid. If not, the first valid candidate of those that differ from
/// them in one parameter, and then of some drawn at random, since a space may be too large to list.
std::vector<Parameters> first_valid(const Variant& variant, const DeviceInfo& device,
                                    const Problem& problem) {
  Parameters parameters = defaults_of(variant);
  const Setting setting{parameters, device, problem};
  const auto is_valid = [&] {
    return !find_fault(variant, setting) && !variant.find_fault_at_sizes(setting);
  };
  if (is_valid()) return {parameters};
  double space = 1;
  for (const Parameter& parameter : variant.parameters) {
    space *= static_cast<double>(parameter.searched.size());
    for (const int64_t value : parameter.searched) {
      parameters[parameter.name] = value;
      if (is_valid()) return {parameters};
    }
    parameters[parameter.name] = parameter.default_value;
  }
  const bool lists_all = space <= max_tries;
  Random random(1);
  for (size_t number = 0; number < (lists_all ? static_cast<size_t>(space) : max_tries); ++number) {
    size_t digits = number;
    for (const Parameter& parameter : variant.parameters) {
      const size_t count = parameter.searched.size();
      parameters[parameter.name] = parameter.searched[(lists_all ? digits : random()) % count];
      digits /= count;
    }
    if (is_valid()) return {parameters};
  }
  return {};
}

/// Its functions keep the declaration, and so `declared`, alive.
Variant variant_of(const SharedDeclaration& declaration, const DeclaredVariant& declared) {
  Variant variant = rules_of(*declaration, declared);
  variant.footprint = [declaration, &declared](const Setting& s) {
    return least_footprint(*declaration, declared, s);
  };
  variant.find_fault_at_sizes = [declaration, &declared](const Setting& s) {
    return find_fault_at_sizes(*declaration, declared, s);
  };
  variant.schedule = [declaration, &declared](const Setting& s) {
    return schedule_of(declared, s);
  };
  variant.render = [declaration, &declared](const Invocation& invocation, const Setting& s) {
    return program_of(*declaration, declared, invocation, s);
  };
  variant.untuned = [rules = variant](const DeviceInfo& device, const Problem& problem) {
    return first_valid(rules, device, problem);
  };
  variant.source = declared.source;
  variant.fingerprint = fingerprint_of(*declaration, declared);
  return variant;
}

Shapes shapes_of(const SharedDeclaration& declaration,
                 bool (DeclaredArgument::*is_wanted)() const) {
  return [=](const Sizes& sizes) {
    std::vector<Shape> shapes;
    for (const DeclaredArgument& argument : declaration->arguments) {
      if ((argument.*is_wanted)()) shapes.push_back(shape_of(argument, sizes));
    }
    return shapes;
  };
}

std::vector<View> express_example(const SharedDeclaration& declaration, const Context& context,
                                  const Problem& problem, std::span<const View> inputs) {
  DeclaredCall call{{inputs.begin(), inputs.end()}, {}, problem.dtype};
  for (const auto& [name, value] : problem.sizes) call.values.emplace(name, value);
  for (const DeclaredArgument& argument : declaration->arguments) {
    if (!argument.is_given_scalar()) continue;
    if (!argument.example) {
      throw ValueError(fmt::format("{}: the scalar {} needs an \"example\" to be tuned with",
                                   declaration->text.origin, argument.name));
    }
    call.values.emplace(argument.name, *argument.example);
  }
  return call_declared(declaration, context, std::move(call));
}

Exercise exercise_of(const SharedDeclaration& declaration) {
  Exercise exercise;
  exercise.inputs = shapes_of(declaration, &DeclaredArgument::is_read);
  exercise.outputs = shapes_of(declaration, &DeclaredArgument::is_result);
  exercise.express_problem = [=](const Context& context, const Problem& problem,
                                 std::span<const View> inputs) {
    return express_example(declaration, context, problem, inputs);
  };
  exercise.shapes = declaration->shapes;
  exercise.needs_whole_buffers = !declaration->is_fused;
  for (const DeclaredArgument& argument : declaration->arguments) {
    if (argument.is_read()) exercise.input_forms.push_back({argument.dtype, argument.filling});
    if (argument.is_result()) exercise.output_forms.push_back({argument.dtype});
  }
  exercise.tolerance = [given = declaration->tolerance](const Problem&) {
    return given.value_or(0);
  };
  if (!declaration->tolerance) {
    exercise.relative_tolerance = [](DType dtype) {
      return epsilon_of(dtype) * (size_of(dtype) == 2 ? 8 : 1024);
    };
  }
  return exercise;
}

}  // namespace

Template template_of(Declaration declaration) {
  const auto shared = std::make_shared<const Declaration>(std::move(declaration));
  Template tmpl;
  tmpl.name = tmpl.family = shared->name;
  for (const std::string& size : shared->sizes) tmpl.sizes.push_back({size});
  for (const DeclaredVariant& each : shared->variants)
    tmpl.variants.push_back(variant_of(shared, each));
  if (shared->reference) tmpl.reference = variant_of(shared, *shared->reference);
  tmpl.exercise = exercise_of(shared);
  tmpl.declaration = shared;
  tmpl.make_core = std::bind_front(described_core, shared);
  return tmpl;
}

}  // namespace tilewright::kernels
