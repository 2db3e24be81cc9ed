#include "convert.hpp"

#include <array>
#include <string_view>

#include <fmt/core.h>
#include <tilewright/error.hpp>

namespace tilewright::python {
namespace {

constexpr size_t dtype_count = static_cast<size_t>(float64) + 1;

nb::object or_none(const Array* array) {
  return array != nullptr ? nb::cast(*array, nb::rv_policy::copy) : nb::none();
}

/// The members of `tilewright.DType`, by value. They live as long as the interpreter.
const std::array<nb::handle, dtype_count>& dtype_objects() {
  static std::array<nb::handle, dtype_count> objects;
  for (size_t at = 0; !objects.back().is_valid(); ++at) {
    const std::string_view name = name_of(static_cast<DType>(at));
    objects[at] = helper("as_dtype")(nb::str(name.data(), name.size())).release();
  }
  return objects;
}

/// Whether it is one of Python's own kinds of basic index.
bool is_basic(nb::handle item) {
  return PyLong_CheckExact(item.ptr()) || PySlice_Check(item.ptr()) || item.is_none() ||
         item.ptr() == Py_Ellipsis;
}

Index to_index(nb::handle item) {
  if (item.is_none()) return NewAxis{};
  if (item.ptr() == Py_Ellipsis) return Ellipsis{};
  if (PySlice_Check(item.ptr())) {
    const auto bound = [](const nb::object& value) {
      return value.is_none() ? std::nullopt : std::optional(to_integer(value, nullptr));
    };
    return Slice{bound(item.attr("start")), bound(item.attr("stop")),
                 bound(item.attr("step")).value_or(1)};
  }
  return to_integer(item, PyExc_IndexError);
}

/// Nothing unless the object is exactly a bool, an int or a float: NumPy's float64 derives from
/// one.
std::optional<Scalar> weak_scalar(nb::handle object, std::optional<DType> meets) {
  PyObject* number = object.ptr();
  if (PyFloat_CheckExact(number)) return Scalar(PyFloat_AsDouble(number));
  if (PyBool_Check(number)) return Scalar(number == Py_True);
  if (!PyLong_CheckExact(number)) return std::nullopt;
  if (std::int64_t value = 0; nb::try_cast(object, value)) return Scalar(value);
  if (std::uint64_t value = 0; nb::try_cast(object, value)) return Scalar(value);
  if (meets && is_floating(*meets)) return Scalar(static_cast<double>(nb::float_(object)));
  throw OverflowError(fmt::format("{} is out of range for {}", nb::str(object).c_str(),
                                  name_of(meets.value_or(int64))));
}

/// From the helpers' pair of a Python number and its dtype, if it has one.
Scalar typed_scalar(nb::handle pair, std::optional<DType> meets) {
  const auto dtype = to_optional_dtype(pair[1]);
  return std::visit([&](auto value) { return Scalar(value, dtype); },
                    weak_scalar(pair[0], meets).value().value());
}

std::optional<Operand> read_operand(nb::handle object, const Array* beside, const char* fallback) {
  if (const Array* array = as_array(object)) return *array;
  const auto meets = beside != nullptr ? std::optional(beside->dtype()) : std::nullopt;
  if (const auto scalar = weak_scalar(object, meets)) return *scalar;
  const nb::object read = helper(fallback)(object, or_none(beside));
  if (read.is_none()) return std::nullopt;
  if (const Array* array = as_array(read)) return *array;
  return typed_scalar(read, meets);
}

}  // namespace

std::int64_t to_integer(nb::handle object, PyObject* overflow) {
  const Py_ssize_t value = PyNumber_AsSsize_t(object.ptr(), overflow);
  if (value == -1 && PyErr_Occurred() != nullptr) throw nb::python_error();
  return value;
}

std::string_view to_text(nb::handle object) {
  if (PyUnicode_Check(object.ptr())) return nb::borrow<nb::str>(object).c_str();
  throw TypeError(fmt::format("expected a str, not {}", nb::inst_name(object).c_str()));
}

nb::object helper(const char* name) {
  return nb::module_::import_("tilewright._convert").attr(name);
}

Array* as_array(nb::handle object) {
  static const nb::handle type = nb::type<Array>();
  const bool is_array =
      PyObject_TypeCheck(object.ptr(), reinterpret_cast<PyTypeObject*>(type.ptr()));
  return is_array && nb::inst_ready(object) ? nb::inst_ptr<Array>(object) : nullptr;
}

const Array* first_array(std::initializer_list<nb::handle> objects) {
  for (const nb::handle object : objects) {
    if (const Array* array = as_array(object)) return array;
  }
  return nullptr;
}

DType to_dtype(nb::handle object) {
  for (size_t at = 0; at < dtype_count; ++at) {
    if (dtype_objects()[at].is(object)) return static_cast<DType>(at);
  }
  return to_dtype(helper("as_dtype")(object));
}

std::optional<DType> to_optional_dtype(nb::handle object) {
  return object.is_none() ? std::nullopt : std::optional(to_dtype(object));
}

nb::object from_dtype(DType dtype) {
  return nb::borrow(dtype_objects()[static_cast<size_t>(dtype)]);
}

Dims to_dims(nb::handle object) {
  // An array of shape () has no length, and may stand for an integer.
  if (PyLong_Check(object.ptr()) || PyObject_Length(object.ptr()) < 0) {
    PyErr_Clear();
    return {to_integer(object)};
  }
  Dims dims;
  for (const nb::handle item : object) dims.push_back(to_integer(item));
  return dims;
}

nb::object from_dims(const Dims& dims) {
  nb::list items;
  for (const std::int64_t each : dims) items.append(each);
  return nb::tuple(items);
}

Axes to_axes(nb::handle object) { return object.is_none() ? Axes() : Axes(to_dims(object)); }

Key to_key(nb::handle object, const Array& indexed) {
  Key key;
  const auto add = [&](nb::handle item) {
    const nb::object read =
        is_basic(item) ? nb::borrow(item) : helper("selector")(item, or_none(&indexed));
    const Array* const array = as_array(read);
    if (array != nullptr) key.arrays.emplace_back(key.indices.size(), *array);
    key.indices.push_back(array != nullptr ? Index() : to_index(read));
  };
  if (!PyTuple_Check(object.ptr())) {
    add(object);
  } else {
    for (const nb::handle item : nb::borrow<nb::tuple>(object)) add(item);
  }
  return key;
}

std::vector<Selector> Key::selectors() const {
  std::vector<Selector> all;
  for (const Index& index : indices) std::visit([&](auto each) { all.emplace_back(each); }, index);
  for (const auto& [place, array] : arrays) all[place] = array;
  return all;
}

Scalar to_scalar(nb::handle object, std::optional<DType> meets) {
  if (const auto scalar = weak_scalar(object, meets)) return *scalar;
  return typed_scalar(helper("scalar")(object), meets);
}

nb::object from_scalar(const Scalar& scalar) {
  return std::visit([](auto value) { return nb::cast(value); }, scalar.value());
}

Array to_array(nb::handle object, const Array* beside) {
  if (const Array* array = as_array(object)) return *array;
  return nb::cast<Array>(helper("array_beside")(object, or_none(beside)));
}

std::optional<Operand> try_operand(nb::handle object, const Array* beside) {
  return read_operand(object, beside, "operand");
}

Operand to_operand(nb::handle object, const Array* beside) {
  if (auto operand = try_operand(object, beside)) return std::move(*operand);
  return to_array(object, beside);
}

Operand to_stored(nb::handle object, const Array& target) {
  return read_operand(object, &target, "stored").value();
}

}  // namespace tilewright::python
