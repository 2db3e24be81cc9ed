// Vectors, functors and algorithms, for `tilewright.thrust`, which checks and converts arguments.
#include <nanobind/stl/map.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/variant.h>
#include <nanobind/stl/vector.h>
#include <tilewright/algorithms.hpp>

#include "convert.hpp"
#include "gil.hpp"

namespace tilewright::python {
namespace {

using namespace nb::literals;
using Size = std::optional<std::int64_t>;

void bind_values(nb::module_& module) {
  nb::class_<Scalar>(module, "_Scalar")
      .def(
          "__init__",
          [](Scalar* self, nb::handle number, nb::handle meets) {
            new (self) Scalar(to_scalar(number, to_optional_dtype(meets)));
          },
          "number"_a.none(), "meets"_a = nb::none())
      .def_prop_ro("value", from_scalar);
  nb::class_<Vector>(module, "_Vector")
      .def(nb::init<const Array&>(), Releases())
      .def_prop_ro("dtype", [](const Vector& self) { return from_dtype(self.dtype()); })
      .def_prop_ro("size", &Vector::size)
      .def("array", &Vector::array, "size"_a = nb::none(), "context"_a = nb::none(), Releases());
  module.def("_parse_c_type", [](std::string_view name) { return from_dtype(parse_c_type(name)); });
}

void bind_functors(nb::module_& module) {
  nb::class_<Functor>(module, "_Functor")
      .def(
          nb::init<const Functor::Captures&, const std::vector<std::string>&, const std::string&>(),
          Releases())
      .def_static("identity", functors::identity)
      .def_static("negate", functors::negate)
      .def_static("plus", functors::plus)
      .def_static("minus", functors::minus)
      .def_static("multiplies", functors::multiplies)
      .def_static("divides", functors::divides)
      .def_static("modulus", functors::modulus)
      .def_static("maximum", functors::maximum)
      .def_static("minimum", functors::minimum)
      .def_static("equal_to", functors::equal_to)
      .def_static("not_equal_to", functors::not_equal_to)
      .def_static("greater", functors::greater)
      .def_static("less", functors::less)
      .def_static("greater_equal", functors::greater_equal)
      .def_static("less_equal", functors::less_equal);
}

void bind_virtual_vectors(nb::module_& module) {
  module.def("_counter", counter, "start"_a, "size"_a.none(), Releases());
  module.def("_constant", constant, "value"_a, "size"_a.none(), Releases());
  module.def("_reversed", reversed, Releases());
  module.def("_permuted", permuted, Releases());
  module.def("_transformed", [](const Vector& vector, nb::handle type, const Functor& op) {
    const DType dtype = to_dtype(type);
    return released([&] { return transformed(vector, dtype, op); });
  });
  module.def(
      "_discard", [](nb::handle type, Size size) { return discard(to_dtype(type), size); },
      "dtype"_a, "size"_a.none());
}

void bind_calls(nb::module_& module) {
  const auto bind = [&](const char* name, auto* call) { module.def(name, call, Releases()); };
  bind("_sequence", sequence);
  bind("_fill", fill);
  bind("_copy", copy);
  bind("_tabulate", tabulate);
  bind("_transform", transform);
  bind("_transform_binary", transform_binary);
  bind("_transform_if", transform_if);
  bind("_transform_if_stencil", transform_if_stencil);
  bind("_transform_binary_if_stencil", transform_binary_if_stencil);
  bind("_gather", gather);
  bind("_scatter", scatter);
  bind("_copy_if", copy_if);
  bind("_transform_reduce", transform_reduce);
  bind("_inner_product", inner_product);
  bind("_count_if", count_if);
  bind("_inclusive_scan", inclusive_scan);
  bind("_transform_inclusive_scan", transform_inclusive_scan);
  bind("_transform_exclusive_scan", transform_exclusive_scan);
  bind("_inclusive_scan_by_key", inclusive_scan_by_key);
  bind("_reduce_by_key", reduce_by_key);
  bind("_unique", unique);
  bind("_remove_if", remove_if);
  bind("_stable_sort", stable_sort);
  bind("_stable_sort_by_key", stable_sort_by_key);
  bind("_lower_bound", lower_bound);
  bind("_upper_bound", upper_bound);
  bind("_min_element", min_element);
  bind("_max_element", max_element);
  module.def("_exclusive_scan_by_key", exclusive_scan_by_key, "keys"_a, "source"_a, "out"_a,
             "init"_a.none(), "equal"_a, "op"_a, Releases());
  module.def("_reduce", reduce, "source"_a, "init"_a.none(), "op"_a, Releases());
  module.def("_exclusive_scan", exclusive_scan, "source"_a, "out"_a, "init"_a.none(), "op"_a,
             Releases());
}

}  // namespace

void bind_algorithms(nb::module_& module) {
  bind_values(module);
  bind_functors(module);
  bind_virtual_vectors(module);
  bind_calls(module);
}

}  // namespace tilewright::python
