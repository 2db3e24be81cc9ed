// Python's objects as the library's values. The common kinds are read here, and the others by
// `tilewright._convert`. All throw the error that NumPy would.
#pragma once

#include <optional>
#include <vector>

#include <tilewright/array.hpp>
#include <tilewright/indexing.hpp>

#include "bindings.hpp"

namespace tilewright::python {

/// A function of `tilewright._convert`.
nb::object helper(const char* name);

/// Null if the object is something else.
Array* as_array(nb::handle object);

DType to_dtype(nb::handle object);
std::optional<DType> to_optional_dtype(nb::handle object);
inline std::optional<Precision> to_precision(std::optional<std::string_view> name) {
  return name ? std::optional(parse_precision(*name)) : std::nullopt;
}
nb::object from_dtype(DType dtype);

/// With no `overflow` error, a huge integer is clipped.
std::int64_t to_integer(nb::handle object, PyObject* overflow = PyExc_ValueError);
/// It lives as long as the object.
std::string_view to_text(nb::handle object);

/// An integer, or a sequence of them.
Dims to_dims(nb::handle object);
nb::object from_dims(const Dims& dims);
Axes to_axes(nb::handle object);

/// What stands between the brackets.
struct Key {
  std::vector<Index> indices;
  /// Those that take the place of some of the indices.
  std::vector<std::pair<size_t, Array>> arrays;

  std::vector<Selector> selectors() const;
};
Key to_key(nb::handle object, const Array& indexed);

/// Python's numbers are weak and NumPy's strong. `meets` is the dtype that it will be used with.
Scalar to_scalar(nb::handle object, std::optional<DType> meets = std::nullopt);
nb::object from_scalar(const Scalar& scalar);

/// Host data is copied to the context of `beside`, or to the default one.
Array to_array(nb::handle object, const Array* beside = nullptr);
Operand to_operand(nb::handle object, const Array* beside);
/// Nothing if an operator should leave the object's type to try.
std::optional<Operand> try_operand(nb::handle object, const Array* beside);
/// The value of `target[...] = object`. Host data is converted before it is copied.
Operand to_stored(nb::handle object, const Array& target);

/// The OpenCL handle that PyOpenCL gives as `int_ptr`.
template <class Handle>
Handle to_handle(std::uintptr_t address) {
  return reinterpret_cast<Handle>(address);  // NOLINT(performance-no-int-to-ptr)
}

/// The first of these objects that is an array, or null.
const Array* first_array(std::initializer_list<nb::handle> objects);

}  // namespace tilewright::python
