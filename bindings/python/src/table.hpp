// Binds a function of the library by its C++ signature. It takes all its arguments by position, as
// the package's Python function of that name passes them, and runs with the GIL released.
#pragma once

#include <optional>
#include <tuple>
#include <type_traits>
#include <vector>

#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/tuple.h>
#include <nanobind/stl/vector.h>

#include "convert.hpp"
#include "gil.hpp"

namespace tilewright::python {

template <class Type, template <class...> class Kind>
inline constexpr bool is_a = false;
template <template <class...> class Kind, class... Parts>
inline constexpr bool is_a<Kind<Parts...>, Kind> = true;

/// Host data goes to the context of `beside`.
template <class Type>
Type from_python(nb::handle object, const Array* beside) {
  if constexpr (is_a<Type, std::optional>) {
    if (object.is_none()) return std::nullopt;
    return from_python<typename Type::value_type>(object, beside);
  } else if constexpr (is_a<Type, std::vector>) {
    const nb::list items(object);
    for (const nb::handle item : items) beside = beside != nullptr ? beside : as_array(item);
    Type values;
    for (const nb::handle item : items)
      values.push_back(from_python<typename Type::value_type>(item, beside));
    return values;
  } else if constexpr (is_a<Type, std::pair>) {
    return {to_integer(object[0]), to_integer(object[1])};
  } else if constexpr (std::is_same_v<Type, Array>) {
    return to_array(object, beside);
  } else if constexpr (std::is_same_v<Type, Operand>) {
    return to_operand(object, beside);
  } else if constexpr (std::is_same_v<Type, Scalar>) {
    return to_scalar(object);
  } else if constexpr (std::is_same_v<Type, Dims>) {
    return to_dims(object);
  } else if constexpr (std::is_same_v<Type, Axes>) {
    return to_axes(object);
  } else if constexpr (std::is_same_v<Type, DType>) {
    return to_dtype(object);
  } else if constexpr (std::is_same_v<Type, Precision>) {
    return parse_precision(to_text(object));
  } else if constexpr (std::is_same_v<Type, std::string_view>) {
    return to_text(object);
  } else if constexpr (std::is_same_v<Type, std::int64_t>) {
    return to_integer(object);
  } else if constexpr (std::is_same_v<Type, double>) {
    return to_scalar(object, float64).as<double>();
  } else if constexpr (std::is_same_v<Type, bool>) {
    return static_cast<bool>(nb::bool_(object));
  } else {
    return nb::cast<Type>(object);
  }
}

template <class>
using Handle = nb::handle;

template <class Result, class... Parameters>
void bind_call(nb::module_& module, const char* name, Result (*function)(Parameters...)) {
  const auto call = [function](Handle<Parameters>... objects) {
    const Array* const beside = first_array({objects...});
    std::tuple<std::decay_t<Parameters>...> arguments{
        from_python<std::decay_t<Parameters>>(objects, beside)...};
    return released([&] { return std::apply(function, std::move(arguments)); });
  };
  module.def(name, call, (static_cast<void>(sizeof(Parameters)), nb::arg().none())...);
}

}  // namespace tilewright::python
