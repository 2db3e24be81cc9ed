// Array's operators and indexing. They are type slots rather than methods, since a slot sees its
// operands' true reference counts and costs no look-up.
#include <algorithm>
#include <vector>

#include <fmt/core.h>
#include <tilewright/tilewright.hpp>

#include "convert.hpp"
#include "errors.hpp"
#include "gil.hpp"
#include "temporary.hpp"

namespace tilewright::python {
namespace {

/// A string as a template argument.
template <size_t length>
struct Name {
  constexpr Name(const char (&letters)[length]) { std::copy_n(letters, length, text); }
  char text[length]{};
};

template <Name name>
Function function() {
  static const Function found(name.text);
  return found;
}

template <class Body>
PyObject* guarded(const Body& body) {
  try {
    return nb::object(body()).release().ptr();
  } catch (const std::exception&) {
    set_python_error();
    return nullptr;
  }
}

const Array& self_of(nb::handle object) {
  if (const Array* array = as_array(object)) return *array;
  throw TypeError("the Array was never initialized; make one with tilewright.array");
}

/// A pending temporary gives its expression up, so that the write can fuse it.
std::optional<Operand> take_temporary(nb::handle object) {
  Array* array = as_array(object);
  if (array == nullptr || !is_temporary(object)) return std::nullopt;
  return std::move(*array);
}

PyObject* apply_unary(Function call, nb::handle x) {
  return guarded([&] {
    const Array& array = self_of(x);
    return nb::cast(released([&] { return call(array); }));
  });
}

PyObject* apply_binary(const char* name, Function call, nb::handle a, nb::handle b) {
  return guarded([&] {
    const Array* beside = first_array({a, b});
    auto left = try_operand(a, beside);
    auto right = try_operand(b, beside);
    if (!left || !right) return helper("operate")(name, a, b);
    return nb::cast(released([&] { return call(std::move(*left), std::move(*right)); }));
  });
}

PyObject* apply_in_place(const char* name, Function call, nb::handle self, nb::handle other) {
  return guarded([&] {
    const Array& target = self_of(self);
    auto value = take_temporary(other);
    if (!value) value = try_operand(other, &target);
    if (!value) return helper("operate_in_place")(name, self, other);
    released([&] { call.update(target, std::move(*value)); });
    return nb::borrow(self);
  });
}

template <Name name>
PyObject* unary(PyObject* x) {
  return apply_unary(function<name>(), x);
}
template <Name name>
PyObject* binary(PyObject* a, PyObject* b) {
  return apply_binary(name.text, function<name>(), a, b);
}
template <Name name>
PyObject* in_place(PyObject* self, PyObject* other) {
  return apply_in_place(name.text, function<name>(), self, other);
}
template <binaryfunc call>
PyObject* without_modulus(PyObject* a, PyObject* b, PyObject* modulus) {
  return modulus == Py_None ? call(a, b) : Py_NewRef(Py_NotImplemented);
}

PyObject* compare(PyObject* a, PyObject* b, int relation) {
  // In the order of Py_LT to Py_GE.
  constexpr std::array calls{binary<"less">,      binary<"less_equal">, binary<"equal">,
                             binary<"not_equal">, binary<"greater">,    binary<"greater_equal">};
  return calls.at(relation)(a, b);
}

bool is_foreign(nb::handle object) {
  return as_array(object) == nullptr && nb::cast<bool>(helper("is_foreign")(object));
}

PyObject* matrix_multiply(PyObject* a, PyObject* b) {
  return guarded([&] {
    if (is_foreign(a) || is_foreign(b))
      return helper("operate")("matmul", nb::handle(a), nb::handle(b));
    const Array* beside = first_array({a, b});
    Array left = to_array(a, beside);
    Array right = to_array(b, beside);
    return nb::cast(released([&] { return matmul(std::move(left), std::move(right)); }));
  });
}

PyObject* matrix_multiply_in_place(PyObject* self, PyObject* other) {
  return guarded([&] {
    const Array& target = self_of(self);
    if (is_foreign(other))
      return helper("operate_in_place")("matmul", nb::handle(self), nb::handle(other));
    Array right = to_array(other, &target);
    released([&] {
      Array product = matmul(target, std::move(right));
      if (product.shape() != target.shape()) {
        throw ValueError(
            fmt::format("matmul in place: a result of shape {} does not fit a target of shape {}",
                        to_string(product.shape()), to_string(target.shape())));
      }
      if (is_floating(product.dtype()) && !is_floating(target.dtype())) {
        throw TypeError(fmt::format("matmul in place: a result of {} cannot be stored in {}",
                                    name_of(product.dtype()), name_of(target.dtype())));
      }
      target.set(std::move(product));
    });
    return nb::borrow(self);
  });
}

PyObject* get_item(PyObject* self, PyObject* key) {
  return guarded([&] {
    const Array& whole = self_of(self);
    const Key read = to_key(key, whole);
    if (!read.arrays.empty())
      return nb::cast(released([&] { return get_items(whole, read.selectors()); }));
    const std::vector<Index>& indices = read.indices;
    Array view = whole.view(indices);
    // Where NumPy gives a scalar, later writes must not show: an expression keeps its value.
    if (view.ndim() == 0 && indices.size() == whole.ndim() &&
        std::none_of(indices.begin(), indices.end(),
                     [](const Index& each) { return std::holds_alternative<Ellipsis>(each); })) {
      view = released([&] { return view.astype(view.dtype()); });
    }
    return nb::cast(std::move(view));
  });
}

int set_item(PyObject* self, PyObject* key, PyObject* item) {
  const nb::object done = nb::steal(guarded([&] {
    if (item == nullptr) throw ValueError("an array's elements cannot be deleted");
    const Key read = to_key(key, self_of(self));
    const Array target = read.arrays.empty() ? self_of(self).view(read.indices) : self_of(self);
    auto value = take_temporary(item);
    if (!value) value = to_stored(item, target);
    released([&] {
      read.arrays.empty() ? target.set(std::move(*value))
                          : set_items(target, read.selectors(), std::move(*value));
    });
    return nb::object(nb::none());
  }));
  return done.is_valid() ? 0 : -1;
}

template <class Call>
PyType_Slot slot(int id, Call* call) {
  return {id, reinterpret_cast<void*>(call)};
}

}  // namespace

const PyType_Slot* array_slots() {
  static const std::array slots{
      slot(Py_nb_negative, unary<"negative">),
      slot(Py_nb_positive, unary<"positive">),
      slot(Py_nb_absolute, unary<"abs">),
      slot(Py_nb_invert, unary<"invert">),
      slot(Py_nb_add, binary<"add">),
      slot(Py_nb_subtract, binary<"subtract">),
      slot(Py_nb_multiply, binary<"multiply">),
      slot(Py_nb_true_divide, binary<"divide">),
      slot(Py_nb_floor_divide, binary<"floor_divide">),
      slot(Py_nb_remainder, binary<"remainder">),
      slot(Py_nb_power, without_modulus<binary<"pow">>),
      slot(Py_nb_and, binary<"bitwise_and">),
      slot(Py_nb_or, binary<"bitwise_or">),
      slot(Py_nb_xor, binary<"bitwise_xor">),
      slot(Py_nb_lshift, binary<"left_shift">),
      slot(Py_nb_rshift, binary<"right_shift">),
      slot(Py_nb_matrix_multiply, matrix_multiply),
      slot(Py_nb_inplace_add, in_place<"add">),
      slot(Py_nb_inplace_subtract, in_place<"subtract">),
      slot(Py_nb_inplace_multiply, in_place<"multiply">),
      slot(Py_nb_inplace_true_divide, in_place<"divide">),
      slot(Py_nb_inplace_floor_divide, in_place<"floor_divide">),
      slot(Py_nb_inplace_remainder, in_place<"remainder">),
      slot(Py_nb_inplace_power, without_modulus<in_place<"pow">>),
      slot(Py_nb_inplace_and, in_place<"bitwise_and">),
      slot(Py_nb_inplace_or, in_place<"bitwise_or">),
      slot(Py_nb_inplace_xor, in_place<"bitwise_xor">),
      slot(Py_nb_inplace_lshift, in_place<"left_shift">),
      slot(Py_nb_inplace_rshift, in_place<"right_shift">),
      slot(Py_nb_inplace_matrix_multiply, matrix_multiply_in_place),
      slot(Py_tp_richcompare, compare),
      slot(Py_tp_hash, PyObject_HashNotImplemented),
      slot(Py_mp_subscript, get_item),
      slot(Py_mp_ass_subscript, set_item),
      PyType_Slot{0, nullptr},
  };
  return slots.data();
}

}  // namespace tilewright::python
