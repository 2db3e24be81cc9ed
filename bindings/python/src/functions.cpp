// The array functions, as the module `_core._functions`. The package gives them their signatures.
#include <string>

#include <tilewright/tilewright.hpp>

#include "table.hpp"

namespace tilewright::python {
namespace {

using std::int64_t;
using Reduction = Array (*)(Array, const Axes&, bool);

Array choose(nb::handle condition, nb::handle a, nb::handle b) {
  const Array* beside = first_array({a, b, condition});
  std::array values{to_operand(condition, beside), to_operand(a, beside), to_operand(b, beside)};
  return released([&] { return where(values[0], values[1], values[2]); });
}

/// Whether `limit` is an int below all values of an integer dtype, or with `is_upper`, above them.
bool is_beyond(nb::handle limit, DType dtype, bool is_upper) {
  if (!PyLong_CheckExact(limit.ptr()) || !is_integer(dtype)) return false;
  const bool is_signed = is_signed_integer(dtype);
  const nb::object end = nb::int_(1) << nb::int_(8 * size_of(dtype) - (is_signed ? 1 : 0));
  const nb::object value = nb::borrow(limit);
  return is_upper ? value >= end : value < (is_signed ? -end : nb::int_(0));
}

Array bound(nb::handle x, nb::handle low, nb::handle high) {
  const Array array = to_array(x, first_array({low, high}));
  const auto limit = [&](nb::handle object, bool is_upper) -> std::optional<Operand> {
    if (object.is_none() || is_beyond(object, array.dtype(), is_upper)) return std::nullopt;
    return to_operand(object, &array);
  };
  const auto lowest = limit(low, false);
  const auto highest = limit(high, true);
  return released([&] {
    if (lowest && highest) return clip(array, *lowest, *highest);
    if (lowest) return maximum(array, *lowest);
    return highest ? minimum(array, *highest) : array.astype(array.dtype());
  });
}

Array make_full(nb::handle extents, nb::handle number, nb::handle dtype, const Context& context) {
  const Shape shape = to_dims(extents);
  const auto wanted = to_optional_dtype(dtype);
  const Scalar value = to_scalar(number, wanted);
  return released([&] { return full(shape, value, wanted, context); });
}

void bind_elementwise(nb::module_& module) {
  nb::dict arities;
  for (const FunctionInfo& info : elementwise_functions()) {
    const std::string name(info.name);
    const Function call(name);
    const auto unary = [call](nb::handle x) {
      Operand operand = to_operand(x, nullptr);
      return released([&] { return call(std::move(operand)); });
    };
    const auto binary = [call](nb::handle a, nb::handle b) {
      const Array* beside = first_array({a, b});
      Operand left = to_operand(a, beside);
      Operand right = to_operand(b, beside);
      return released([&] { return call(std::move(left), std::move(right)); });
    };
    if (info.arity == 1) module.def(name.c_str(), unary, nb::arg().none());
    if (info.arity == 2) module.def(name.c_str(), binary, nb::arg().none(), nb::arg().none());
    arities[name.c_str()] = info.arity;
  }
  module.attr("arities") = arities;
  module.def("where", choose);
  module.def("clip", bound, nb::arg(), nb::arg().none(), nb::arg().none());
  bind_call(module, "logaddexp", logaddexp);
  bind_call(module, "nextafter", nextafter);
  bind_call(module, "round", round);
  bind_call(module, "isclose", isclose);
  // It takes the expression from its second argument, so that the write can fuse it.
  module.def(
      "store", [](const Array& target, Array& result) { target.set(std::move(result)); },
      Releases());
  module.def("promote_types", [](nb::handle a, nb::handle b) {
    return from_dtype(promote_types(to_dtype(a), to_dtype(b)));
  });
}

void bind_creation(nb::module_& module) {
  bind_call(module, "empty", empty);
  module.def("full", make_full, nb::arg(), nb::arg(), nb::arg().none(), nb::arg());
  bind_call(
      module, "arange",
      static_cast<Array (*)(Scalar, Scalar, Scalar, std::optional<DType>, const Context&)>(arange));
  bind_call(module, "linspace", linspace);
  bind_call(module, "eye", eye);
  bind_call(
      module, "astype", +[](Array x, DType dtype) { return std::move(x).astype(dtype); });
}

void bind_reductions(nb::module_& module) {
  for (const auto& [name, fold] :
       std::initializer_list<std::pair<const char*, Reduction>>{{"sum", sum},
                                                                {"prod", prod},
                                                                {"mean", mean},
                                                                {"norm", norm},
                                                                {"any", any},
                                                                {"all", all},
                                                                {"max", max},
                                                                {"min", min},
                                                                {"argmax", argmax},
                                                                {"argmin", argmin},
                                                                {"count_nonzero", count_nonzero},
                                                                {"median", median}})
    bind_call(module, name, fold);
  bind_call(module, "var", var);
  bind_call(module, "std", tilewright::std);
  bind_call(module, "cumsum", cumsum);
  bind_call(module, "cumprod", cumprod);
  bind_call(module, "cumulative_sum", cumulative_sum);
  bind_call(module, "cumulative_prod", cumulative_prod);
  bind_call(module, "diff", diff);
  bind_call(module, "allclose", allclose);
  bind_call(module, "array_equal", array_equal);
  bind_call(module, "values_eq", values_eq);
  bind_call(module, "values_eq_approx", values_eq_approx);
}

void bind_products(nb::module_& module) {
  bind_call(module, "dot", dot);
  bind_call(module, "matmul", matmul);
  bind_call(module, "matmul_as", matmul_as);
  bind_call(module, "outer", outer);
  bind_call(module, "tensordot", tensordot);
  bind_call(module, "vecdot", vecdot);
  bind_call(module, "einsum", einsum);
  bind_call(module, "cross", cross);
  bind_call(module, "matrix_power", matrix_power);
  bind_call(module, "trace", trace);
  bind_call(module, "vector_norm", vector_norm);
  bind_call(module, "matrix_norm", matrix_norm);
}

void bind_manipulation(nb::module_& module) {
  bind_call(
      module, "reshape", +[](Array x, const Shape& shape) { return x.reshape(shape); });
  bind_call(module, "transpose", transpose);
  bind_call(module, "broadcast_to", broadcast_to);
  bind_call(module, "diag", diag);
  bind_call(module, "expand_dims", expand_dims);
  bind_call(module, "squeeze", squeeze);
  bind_call(module, "flip", flip);
  bind_call(module, "moveaxis", moveaxis);
  bind_call(module, "swapaxes", swapaxes);
  bind_call(module, "matrix_transpose", matrix_transpose);
  bind_call(module, "diagonal", diagonal);
  bind_call(module, "sliding_window_view", sliding_window_view);
  module.def("broadcast_shapes", [](nb::handle shapes) {
    return from_dims(broadcast_shapes(from_python<std::vector<Shape>>(shapes, nullptr)));
  });
  bind_call(module, "broadcast_arrays", broadcast_arrays);
  bind_call(module, "unstack", unstack);
  bind_call(module, "split_at", split_at);
  bind_call(module, "split", split);
  bind_call(module, "array_split", array_split);
  bind_call(module, "flatten", flatten);
  bind_call(module, "roll", roll);
  bind_call(module, "tile", tile);
  bind_call(module, "repeat", repeat);
  bind_call(module, "pad", pad);
  bind_call(module, "tril", tril);
  bind_call(module, "triu", triu);
  bind_call(module, "meshgrid", meshgrid);
  bind_call(module, "concatenate", concatenate);
  bind_call(module, "stack", stack);
  bind_call(module, "vstack", vstack);
  bind_call(module, "hstack", hstack);
  bind_call(module, "specify_shape", specify_shape);
}

void bind_searching(nb::module_& module) {
  bind_call(module, "take", take);
  bind_call(module, "take_along_axis", take_along_axis);
  bind_call(module, "flatnonzero", flatnonzero);
  bind_call(module, "nonzero", nonzero);
  bind_call(module, "sort", sort);
  bind_call(module, "sort_by_key", sort_by_key);
  bind_call(module, "argsort", argsort);
  bind_call(
      module, "top_k", +[](Array x, int64_t k, int64_t axis, bool largest) {
        const TopK top = top_k(std::move(x), k, axis, largest);
        return std::pair(top.values, top.indices);
      });
  bind_call(module, "searchsorted", searchsorted);
  bind_call(
      module, "find_unique", +[](Array x, bool with_indices, bool equal_nan) {
        const DistinctElements found = find_unique(std::move(x), with_indices, equal_nan);
        return std::tuple(found.values, found.indices, found.inverse_indices, found.counts);
      });
  bind_call(module, "bincount", bincount);
  bind_call(module, "histogram_bin_edges", histogram_bin_edges);
  bind_call(module, "histogram", histogram);
}

void bind_random(nb::module_& module) {
  using Self = const RandomGenerator&;
  using Size = const std::optional<Shape>&;
  using Type = std::optional<DType>;
  nb::class_<RandomGenerator>(module, "RandomGenerator")
      .def(nb::init<std::optional<std::uint64_t>, const Context&>(), nb::arg().none(), nb::arg())
      .def_prop_rw("state", &RandomGenerator::state, &RandomGenerator::set_state);
  bind_call(
      module, "random",
      +[](Self self, const Shape& shape, DType dtype) { return self.random(shape, dtype); });
  bind_call(
      module, "standard_normal", +[](Self self, const Shape& shape, DType dtype) {
        return self.standard_normal(shape, dtype);
      });
  bind_call(
      module, "uniform", +[](Self self, Operand low, Operand high, Size shape, Type dtype) {
        return self.uniform(std::move(low), std::move(high), shape, dtype);
      });
  bind_call(
      module, "normal", +[](Self self, Operand loc, Operand scale, Size shape, Type dtype) {
        return self.normal(std::move(loc), std::move(scale), shape, dtype);
      });
  bind_call(
      module, "integers",
      +[](Self self, Scalar low, Scalar high, const Shape& shape, DType dtype, bool endpoint) {
        return self.integers(low, high, shape, dtype, endpoint);
      });
  bind_call(
      module, "permutation", +[](Self self, int64_t count) { return self.permutation(count); });
  bind_call(
      module, "permute",
      +[](Self self, Array x, int64_t axis) { return self.permutation(std::move(x), axis); });
  bind_call(
      module, "shuffle", +[](Self self, Array x, int64_t axis) { self.shuffle(x, axis); });
  bind_call(
      module, "choice",
      +[](Self self, int64_t count, const Shape& shape, bool replace, std::optional<Array> p) {
        return self.choice(count, shape, replace, std::move(p));
      });
  bind_call(
      module, "choose_from",
      +[](Self self, Array x, const Shape& shape, bool replace, std::optional<Array> p,
          int64_t axis) { return self.choice(std::move(x), shape, replace, std::move(p), axis); });
}

}  // namespace

void bind_functions(nb::module_& module) {
  nb::module_ functions = module.def_submodule("_functions");
  for (const auto bind_some : {bind_elementwise, bind_creation, bind_reductions, bind_products,
                               bind_manipulation, bind_searching, bind_random})
    bind_some(functions);
}

}  // namespace tilewright::python
