#include "driver/kernel_form.hpp"

#include <algorithm>
#include <array>

#include <fmt/format.h>
#include <tilewright/error.hpp>

namespace tilewright::driver {
namespace {

using Parameter = core::KernelForm::Parameter;

template <cl_uint property>
auto query_parameter(const cl::Kernel& kernel, cl_uint at) {
  cl_int status = CL_SUCCESS;
  auto value = kernel.getArgInfo<property>(at, &status);
  check(status, "asking for a kernel's parameters");
  return value;
}

Parameter parameter_of(const cl::Kernel& kernel, cl_uint at) {
  const cl_uint space = query_parameter<CL_KERNEL_ARG_ADDRESS_QUALIFIER>(kernel, at);
  std::string type = query_parameter<CL_KERNEL_ARG_TYPE_NAME>(kernel, at);
  std::erase(type, '*');
  return {query_parameter<CL_KERNEL_ARG_NAME>(kernel, at),
          space == CL_KERNEL_ARG_ADDRESS_PRIVATE ? Parameter::value
          : space == CL_KERNEL_ARG_ADDRESS_LOCAL ? Parameter::local
                                                 : Parameter::global,
          type};
}

/// The type of an element of a built-in type, whatever its sign; empty for a typedef or a struct.
std::string_view element_of(std::string_view type) {
  constexpr std::array<std::string_view, 7> known{"char", "short", "int",   "long",
                                                  "half", "float", "double"};
  if (type.starts_with("unsigned ")) type.remove_prefix(8);
  if (type.starts_with('u') || type.starts_with(' ')) type.remove_prefix(1);
  type = type.substr(0, type.find_last_not_of("0123456789") + 1);
  return std::ranges::count(known, type) > 0 ? type : "";
}

/// A pointer may be to vectors of the elements, and a 16-bit float may be taken as its bits.
bool agree(const Parameter& found, const Parameter& expected) {
  const std::string_view element = element_of(found.type);
  if (found.space != expected.space) return false;
  if (element.empty() || (element == "short" && expected.type == "half")) return true;
  return element == element_of(expected.type) &&
         (found.space != Parameter::value || found.type.ends_with(element));
}

std::string spell(const Parameter& parameter) {
  if (parameter.space == Parameter::value) return parameter.type + " " + parameter.name;
  return fmt::format("{} {}* {}", parameter.space == Parameter::local ? "local" : "global",
                     parameter.type, parameter.name);
}

std::string spell(const std::vector<Parameter>& parameters) {
  std::vector<std::string> parts;
  parts.reserve(parameters.size());
  for (const Parameter& parameter : parameters) parts.push_back(spell(parameter));
  return fmt::to_string(fmt::join(parts, ", "));
}

}  // namespace

void check_form(const cl::Program& program, const core::KernelForm& form) {
  cl_int status = CL_SUCCESS;
  const cl::Kernel kernel(program, form.kernel.c_str(), &status);
  if (status == CL_INVALID_KERNEL_NAME)
    throw ValueError(fmt::format("{}: the source has no kernel {}", form.where, form.kernel));
  check(status, "making kernel " + form.kernel);
  if (form.generated != 0) {
    if (query<CL_KERNEL_NUM_ARGS>(kernel) == form.generated) return;
    throw ValueError(
        fmt::format("{}: the kernel {} is fused, and must take just (KERNEL_PARAMETERS)",
                    form.where, form.kernel));
  }

  std::vector<Parameter> found;
  for (cl_uint at = 0; at < query<CL_KERNEL_NUM_ARGS>(kernel); ++at)
    found.push_back(parameter_of(kernel, at));
  if (std::ranges::equal(found, form.parameters, agree)) return;
  throw ValueError(fmt::format("{}: the kernel {} takes ({}), but the declaration gives it ({})",
                               form.where, form.kernel, spell(found), spell(form.parameters)));
}

}  // namespace tilewright::driver
