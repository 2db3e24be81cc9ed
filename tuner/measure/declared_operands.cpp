#include "tuner/measure/declared_operands.hpp"

#include <cmath>

#include <fmt/core.h>
#include <tilewright/creation.hpp>
#include <tilewright/error.hpp>

#include "core/element.hpp"
#include "core/layout.hpp"
#include "runtime/templates.hpp"
#include "tuner/measure/operands.hpp"

namespace tilewright::tuner {
namespace {

using kernels::DeclaredArgument;

/// Random elements repeat after this prime, which no tile or stride shares a factor with.
constexpr int64_t random_cycle = 1'000'003;

/// The values, repeated a whole number of times, to at least `count` elements.
std::string encode_cycle(const DeclaredArgument& input, DType dtype,
                         const std::vector<double>& values, int64_t count) {
  const size_t size = size_of(dtype);
  std::string once(values.size() * size, '\0');
  for (size_t at = 0; at < values.size(); ++at) {
    const double value = values[at];
    if (is_integer(dtype) && !(value == std::floor(value) && core::fits(value, dtype))) {
      throw ValueError(fmt::format("the {} of {} has {}, which is no {}",
                                   input.filling.data ? "data" : "range", input.name, value,
                                   name_of(dtype)));
    }
    core::store_element(dtype, value, &once[at * size]);
  }
  std::string cycle = once;
  while (cycle.size() < count * size) cycle += once;
  return cycle;
}

std::string describe_breach(std::string_view name, int64_t offset, int64_t length) {
  return fmt::format("wrote {} {}, at byte {} of {}", offset < 0 ? "before" : "past the end of",
                     name, offset, length);
}

/// While it lasts, the context's workspaces are filled and guarded.
class GuardedWorkspaces {
 public:
  GuardedWorkspaces(Context context, const cl::CommandQueue& queue, Filler filler)
      : context_(std::move(context)), filler_(filler) {
    runtime::lend_workspaces(context_, [this, queue](int64_t bytes) {
      const GuardedBuffer& buffer = lent_.emplace_back(queue, bytes);
      buffer.fill(bytes, filler_);
      buffer.guard(bytes, filler_);
      return buffer.inner();
    });
  }
  GuardedWorkspaces(const GuardedWorkspaces&) = delete;
  GuardedWorkspaces& operator=(const GuardedWorkspaces&) = delete;
  ~GuardedWorkspaces() { runtime::lend_workspaces(context_, nullptr); }

  std::string find_damage() const {
    for (const GuardedBuffer& buffer : lent_) {
      if (const auto offset = buffer.find_breach(buffer.capacity(), filler_))
        return describe_breach("a workspace", *offset, buffer.capacity());
    }
    return "";
  }

 private:
  Context context_;
  Filler filler_;
  std::vector<GuardedBuffer> lent_;
};

}  // namespace

DeclaredOperands::DeclaredOperands(Context context, const Template& tmpl, DType dtype)
    : context_(std::move(context)), tmpl_(&tmpl), dtype_(dtype) {
  cl_int status = CL_SUCCESS;
  queue_ = cl::CommandQueue(cl::Context(context_.native(), true),
                            cl::Device(context_.device().native(), true), 0, &status);
  driver::check(status, "making a queue");
  for (const DeclaredArgument& argument : tmpl.declaration->arguments) {
    if (argument.is_read()) operands_.push_back({&argument, argument.dtype_in(dtype), false});
    if (argument.is_result()) operands_.push_back({&argument, argument.dtype_in(dtype), true});
  }
}

Array DeclaredOperands::view_for(Operand& operand, const Sizes& sizes) {
  const DeclaredArgument& argument = *operand.argument;
  const Shape shape = kernels::shape_of(argument, sizes);
  const int64_t count = core::count(shape);
  operand.length = count * static_cast<int64_t>(size_of(operand.dtype));
  if (!operand.buffer || operand.buffer->capacity() < operand.length) {
    operand = {&argument, operand.dtype, operand.is_result, {}, {}, operand.length};
    operand.buffer.emplace(queue_, operand.length);
    operand.all = adopt(operand.buffer->inner(), {count}, operand.dtype, context_);
  }
  const kernels::Bounds range = range_of(argument.filling, operand.dtype, sizes);
  if (!operand.is_result && (operand.cycle.empty() || operand.range != range)) {
    const int64_t drawn = std::min(operand.all.size(), random_cycle);
    const uint64_t seed = &operand - operands_.data();
    operand.cycle =
        encode_cycle(argument, operand.dtype,
                     argument.filling.data ? *argument.filling.data
                                           : draw_within(range, operand.dtype, seed, drawn),
                     drawn);
    operand.range = range;
    operand.buffer->write(0, operand.buffer->capacity(), operand.cycle);
  }
  return operand.all[Slice{0, count}].reshape(shape);
}

Statement DeclaredOperands::statement(const Sizes& sizes) {
  std::vector<Array> inputs;
  std::vector<Array> targets;
  for (Operand& operand : operands_)
    (operand.is_result ? targets : inputs).push_back(view_for(operand, sizes));
  return assign(targets, runtime::express(context_, inputs, [&](auto views) {
                  return tmpl_->exercise.express_problem(context_, tmpl_->problem(sizes, dtype_),
                                                         views);
                }));
}

std::string DeclaredOperands::find_damage(const Operand& operand, Filler filler) {
  const GuardedBuffer& buffer = *operand.buffer;
  std::string damage;
  if (const auto offset = buffer.find_breach(operand.length, filler))
    damage = describe_breach(operand.argument->name, *offset, operand.length);
  if (operand.is_result) return damage;
  if (!buffer.holds(operand.length, operand.cycle))
    damage = "wrote to its input " + operand.argument->name;
  // The second guard lies on the elements of larger shapes.
  const int64_t from = damage.empty() ? operand.length : 0;
  const int64_t end = damage.empty() ? from + GuardedBuffer::guard_bytes : buffer.capacity();
  buffer.write(from, std::min(end, buffer.capacity()) - from, operand.cycle);
  return damage;
}

std::string DeclaredOperands::run(const Sizes& sizes,
                                  const std::function<void(const Statement&)>& launch,
                                  Background background, Results& results) {
  const auto filler = [&](DType dtype) -> Filler {
    return background == Background::poison ? poison_for(dtype) : 0;
  };
  // Commands on a buffer and on its sub-buffer do not wait for each other on different queues.
  context_.synchronize();
  const Statement exercise = statement(sizes);
  for (const Operand& operand : operands_) {
    if (operand.is_result) operand.buffer->fill(operand.length, filler(operand.dtype));
    operand.buffer->guard(operand.length, filler(operand.dtype));
  }
  const GuardedWorkspaces workspaces(context_, queue_, filler(dtype_));
  try {
    launch(exercise);
    context_.synchronize();
  } catch (const Error&) {
    for (Operand& operand : operands_) operand.cycle.clear();  // So that they are filled anew.
    throw;
  }

  std::string damage = workspaces.find_damage();
  size_t count = 0;
  for (const Operand& operand : operands_) {
    if (std::string own = find_damage(operand, filler(operand.dtype)); !own.empty())
      damage = std::move(own);
    if (!operand.is_result) continue;
    if (count == results.size()) results.emplace_back();
    results[count].resize(operand.length);
    operand.buffer->read(0, results[count++]);
  }
  return damage;
}

}  // namespace tilewright::tuner
