#include "templates/declared/operation.hpp"

#include <algorithm>

#include <fmt/format.h>
#include <tilewright/error.hpp>

#include "core/element.hpp"
#include "expression/elementwise.hpp"
#include "planner/family.hpp"
#include "templates/declared/inference.hpp"

namespace tilewright::kernels {
namespace {

struct Declared {
  SharedDeclaration declaration;
  Sizes sizes;
  DType dtype;
  size_t arrays;

  planner::Use use_of(size_t operand) const {
    if (operand >= arrays) return planner::Use::uniform;
    return declaration->is_fused ? planner::Use::loaded : planner::Use::stored;
  }
  bool takes_whole_buffers() const { return !declaration->is_fused; }
  /// An inout is copied to its result before any kernel runs, and not read again.
  bool works_in_place(size_t operand) const {
    return operand == 0 && std::ranges::count(declaration->arguments, DeclaredArgument::inout,
                                              &DeclaredArgument::kind) > 0;
  }

  /// The user's kernel does its own counting, so each axis of each port is a loop.
  Match match(planner::Draft& draft) const {
    for (std::vector<planner::DraftPort>* ports : {&draft.inputs, &draft.outputs}) {
      for (planner::DraftPort& port : *ports) {
        port.name.insert(0, "tw_");
        for (int64_t axis = 0; axis < std::ssize(port.shape); ++axis)
          draft.add_loop(fmt::format("{}_axis{}_", port.name, axis), {{port, {axis}}});
      }
    }
    return {declaration->name, {sizes, dtype, std::max<int64_t>(size_of(dtype), 4)}};
  }

  CoreDescription describe() const {
    return {{{"dtype", std::string(name_of(dtype))}}, nullptr, sizes};
  }

  bool operator==(const Declared&) const = default;
};

template <class Test>
std::string names_of(const Declaration& declaration, const Test& is_wanted) {
  std::vector<std::string_view> names;
  for (const DeclaredArgument& argument : declaration.arguments) {
    if (std::invoke(is_wanted, argument)) names.push_back(argument.name);
  }
  return fmt::to_string(fmt::join(names, ", "));
}

std::vector<GivenArray> pair_up(const Declaration& declaration, std::vector<View>& arrays) {
  const auto expected = std::ranges::count_if(declaration.arguments, &DeclaredArgument::is_read);
  if (expected != std::ssize(arrays)) {
    throw ValueError(fmt::format("{}: takes {} arrays ({}), not {}", declaration.name, expected,
                                 names_of(declaration, &DeclaredArgument::is_read), arrays.size()));
  }
  std::vector<GivenArray> given;
  given.reserve(arrays.size());
  for (const DeclaredArgument& argument : declaration.arguments) {
    if (argument.is_read()) given.push_back({&argument, &arrays[given.size()]});
  }
  return given;
}

DType infer_dtype(const Declaration& declaration, const std::vector<GivenArray>& arrays,
                  std::optional<DType> dtype) {
  for (const auto& [argument, view] : arrays) {
    if (!argument->dtype && !dtype) dtype = view->dtype();
    const DType expected = argument->dtype ? *argument->dtype : *dtype;
    if (view->dtype() == expected) continue;
    throw TypeError(fmt::format("{}: {} must be {}, not {}", declaration.name, argument->name,
                                name_of(expected), name_of(view->dtype())));
  }
  if (dtype) check_dtype(declaration, *dtype);
  return dtype.value_or(declaration.dtypes.front());
}

/// The values that are sizes. Throws for one that is neither that nor a scalar.
Sizes named_sizes(const Declaration& declaration, const DeclaredCall& call) {
  Sizes sizes;
  for (const auto& [name, value] : call.values) {
    if (std::ranges::count(declaration.sizes, name) > 0) {
      if (std::holds_alternative<double>(value.value()))
        throw TypeError(fmt::format("{}: the size {} must be an integer", declaration.name, name));
      sizes.set(name, value.as<int64_t>());
      continue;
    }
    const auto found = std::ranges::find(declaration.arguments, name, &DeclaredArgument::name);
    if (found != declaration.arguments.end() && found->is_given_scalar()) continue;
    throw ValueError(
        fmt::format("{}: takes no value \"{}\"; it has the sizes ({}) and the scalars ({})",
                    declaration.name, name, fmt::join(declaration.sizes, ", "),
                    names_of(declaration, &DeclaredArgument::is_given_scalar)));
  }
  return sizes;
}

View scalar_operand(const Declaration& declaration, const DeclaredArgument& argument,
                    const Context& context, const DeclaredCall& call, DType dtype) {
  const auto found = call.values.find(argument.name);
  if (found == call.values.end())
    throw ValueError(fmt::format("{}: the scalar {} is missing", declaration.name, argument.name));
  const Scalar& value = found->second;
  if (!is_floating(dtype) && std::holds_alternative<double>(value.value())) {
    throw TypeError(fmt::format("{}: the scalar {} must be {}, not {}", declaration.name,
                                argument.name, name_of(dtype), value.as<double>()));
  }
  return expression::constant(context, value, dtype);
}

/// A copy, unless its elements will lie in row-major order from the start of a buffer.
View in_own_buffer(View view) {
  const bool has_buffer = view.node->kind == expression::Kind::data || view.node->is_pending();
  if (has_buffer && view.layout.offset == 0 && core::is_row_major(view.layout)) return view;
  const DType dtype = view.dtype();
  return expression::cast(std::move(view), dtype);
}

}  // namespace

void check_dtype(const Declaration& declaration, DType dtype) {
  if (std::ranges::count(declaration.dtypes, dtype) > 0) return;
  std::vector<std::string_view> names;
  names.reserve(declaration.dtypes.size());
  for (const DType each : declaration.dtypes) names.push_back(name_of(each));
  throw TypeError(fmt::format("{}: is declared for {}, not for {}", declaration.name,
                              fmt::join(names, ", "), name_of(dtype)));
}

std::shared_ptr<const expression::Core> described_core(const SharedDeclaration& declaration,
                                                       const CoreDescription& description) {
  Sizes sizes;
  for (const std::string& name : declaration->sizes) sizes.set(name, description.sizes[name]);
  const size_t arrays = std::ranges::count_if(declaration->arguments, &DeclaredArgument::is_read);
  return planner::make_core(
      Declared{declaration, std::move(sizes), parse_dtype(description.words.at("dtype")), arrays});
}

std::vector<size_t> operands_of(const Declaration& declaration) {
  std::vector<size_t> operands;
  operands.reserve(declaration.arguments.size());
  for (const auto kind :
       {DeclaredArgument::inout, DeclaredArgument::input, DeclaredArgument::scalar}) {
    for (size_t at = 0; at < declaration.arguments.size(); ++at) {
      const DeclaredArgument& argument = declaration.arguments[at];
      if (argument.kind == kind && !argument.value) operands.push_back(at);
    }
  }
  return operands;
}

std::vector<View> call_declared(const SharedDeclaration& declaration, const Context& context,
                                DeclaredCall call) {
  const std::vector<GivenArray> arrays = pair_up(*declaration, call.arrays);
  const DType dtype = infer_dtype(*declaration, arrays, call.dtype);
  Sizes sizes = infer_sizes(*declaration, arrays, named_sizes(*declaration, call));

  std::vector<View> operands;
  operands.reserve(declaration->arguments.size());
  for (const size_t at : operands_of(*declaration)) {
    const DeclaredArgument& argument = declaration->arguments[at];
    if (argument.is_read()) {
      View& view = *std::ranges::find(arrays, &argument, &GivenArray::argument)->view;
      operands.push_back(declaration->is_fused ? std::move(view) : in_own_buffer(std::move(view)));
    } else {
      operands.push_back(
          scalar_operand(*declaration, argument, context, call, argument.dtype.value_or(dtype)));
    }
  }
  // Results know their context by an operand.
  if (operands.empty()) operands.push_back(expression::constant(context, 0, int32));

  std::vector<expression::Siblings::Result> results;
  for (const DeclaredArgument& argument : declaration->arguments) {
    if (argument.is_result())
      results.push_back({argument.dtype.value_or(dtype), shape_of(argument, sizes)});
  }
  auto core = planner::make_core(Declared{declaration, std::move(sizes), dtype, arrays.size()});
  if (results.size() > 1) return expression::make_results(core, operands, std::move(results));
  return {expression::make_node(context,
                                {.kind = expression::Kind::core,
                                 .dtype = results[0].dtype,
                                 .shape = results[0].shape,
                                 .core = std::move(core)},
                                operands)};
}

}  // namespace tilewright::kernels
