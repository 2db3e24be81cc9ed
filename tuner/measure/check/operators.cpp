// Elementwise operators on the device, against the host. Compiling takes nearly all the time, so
// many operators share a kernel, and its arguments say whose result is stored.
#include <map>

#include <fmt/core.h>
#include <tilewright/creation.hpp>
#include <tilewright/elementwise.hpp>

#include "driver/devices.hpp"
#include "kernel/candidate.hpp"
#include "runtime/templates.hpp"
#include "tuner/measure/check/checks.hpp"
#include "tuner/measure/check/inputs.hpp"
#include "tuner/measure/check/tolerance.hpp"

namespace tilewright::tuner::device_check {
namespace {

/// The untuned kernel at another width, with groups that even a long kernel has registers for.
void force_width(const Context& context, const DeviceInfo& device, int64_t width) {
  const Registry templates = runtime::templates_of(context);
  const Template& tmpl = templates.at(step_of_operators(context).template_name);
  Candidate candidate = kernels::untuned(tmpl, device, tmpl.problem({}, float32)).front();
  candidate.parameters["vector_width"] = width;
  candidate.parameters["group_n"] = std::min<int64_t>(candidate.parameters["group_n"], 64);
  for (const DType dtype : all_dtypes(device))
    context.queue().set_override(tmpl.name, dtype, candidate);
}

struct OperandArrays {
  OperandArrays(DType dtype, const Context& context)
      : host(inputs_for(dtype)), a(upload(host.a, context)), b(upload(host.b, context)) {}

  Inputs host;
  Array a;
  Array b;
};

Array express(const CheckedOperation& operation, const Array& a, const Array& b) {
  if (operation.op == Op::cast) return a.astype(operation.result);
  if (operation.op == Op::where) return where(a, b, a);
  // A negative exponent would be an error.
  if (operation.op == Op::pow && is_signed_integer(a.dtype())) return pow(a, maximum(b, 0));
  const Function function(operation.name());
  return (operation.is_unary() ? function(a) : function(a, b)).astype(operation.result);
}

/// The worst result, with the whole vector that it was in. Nothing if all are right.
std::optional<std::string> find_fault(const CheckedOperation& operation, const Inputs& inputs,
                                      const Elements& got, size_t width,
                                      const FloatSupport& support) {
  size_t count = 0;
  size_t place = 0;
  std::optional<Mismatch> worst;
  for (size_t at = 0; at < got.size(); ++at) {
    const auto mismatch = find_mismatch(operation, inputs.a[at], inputs.b[at], got[at], support);
    count += mismatch ? 1 : 0;
    if (!mismatch || (worst && mismatch->error <= worst->error)) continue;
    worst = mismatch;
    place = at;
  }
  if (!worst) return std::nullopt;

  const auto operands = [&](const auto& show) {
    return operation.is_unary() ? show(inputs.a) : show(inputs.a) + ", " + show(inputs.b);
  };
  std::string text =
      fmt::format("{} of {} results are wrong. Input {}: got {}, expected {}", count, got.size(),
                  operands([&](const Elements& all) { return format_element(all[place]); }),
                  format_element(got[place]), format_element(worst->expected));
  if (worst->allowed > 0) text += fmt::format(" within {} ulp", worst->allowed);
  if (width == 1) return text;
  const size_t first = place - place % width;
  return fmt::format(
      "{}, in lane {} of {}", text, place - first, operands([&](const Elements& all) {
        return format_elements(std::span(all).subspan(first, std::min(width, all.size() - first)));
      }));
}

}  // namespace

StepInfo step_of_operators(const Context& context) {
  return explain(empty({1024}, float32, context) + 1).back();
}

Texts check_operators(const Context& context, DType dtype, int64_t width, const Texts& names) {
  const DeviceInfo device = driver::describe(context.device());
  const FloatSupport support = float_support(context.device());
  force_width(context, device, width);

  std::vector<CheckedOperation> operations = operations_for(dtype, device);
  std::erase_if(operations,
                [&](const CheckedOperation& each) { return !contains(names, each.name()); });
  std::map<DType, OperandArrays> operands;
  for (const CheckedOperation& each : operations)
    operands.try_emplace(each.operands, each.operands, context);

  Texts faults;
  for (const CheckedOperation& wanted : operations) {
    std::optional<Array> chosen;
    for (const CheckedOperation& each : operations) {
      const OperandArrays& own = operands.at(each.operands);
      Array result = express(each, own.a, own.b);
      chosen = chosen ? where(&each == &wanted, std::move(result), std::move(*chosen)) : result;
    }
    const Inputs& inputs = operands.at(wanted.operands).host;
    if (const auto fault = find_fault(wanted, inputs, download(*chosen), width, support)) {
      faults.push_back(
          fmt::format("{} {}, width {}: {}", wanted.name(), name_of(dtype), width, *fault));
    }
  }
  return faults;
}

}  // namespace tilewright::tuner::device_check
