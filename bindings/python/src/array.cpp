// The Array class. The package adds the methods that are also functions.
#include <nanobind/ndarray.h>
#include <tilewright/tilewright.hpp>

#include "convert.hpp"
#include "gil.hpp"

namespace tilewright::python {
namespace {

template <class Byte>
using Bytes = nb::ndarray<Byte, nb::ndim<1>, nb::c_contig, nb::device::cpu>;

void check_bytes(const Array& array, size_t bytes) {
  if (bytes != array.size() * size_of(array.dtype()))
    throw ValueError("the host's buffer is not the size of the array");
}

void bind_class(nb::module_& module) {
  nb::class_<Array>(module, "Array", nb::type_slots(array_slots()),
                    "A strided array on a device, or a pending expression that will give one.")
      .def(nb::init<const Array&>(), "Another handle to the same elements.")
      .def_prop_ro("shape", [](const Array& self) { return from_dims(self.shape()); })
      .def_prop_ro("dtype", [](const Array& self) { return from_dtype(self.dtype()); })
      .def_prop_ro("ndim", &Array::ndim)
      .def_prop_ro("size", &Array::size)
      .def_prop_ro("context", [](const Array& self) { return self.context(); })
      .def_prop_ro("T", &Array::T, "A view with the axes reversed.")
      .def_prop_ro(
          "is_pending",
          [](const Array& self) { return released([&] { return self.is_pending(); }); },
          "Whether the elements are yet to be computed.")
      .def("copy", &Array::copy, Releases(), "A row-major copy, evaluated now.")
      .def(
          "item",
          [](const Array& self) { return from_scalar(released([&] { return self.item(); })); },
          "The only element, as a Python number.")
      .def_prop_ro("_strides", [](const Array& self) { return from_dims(self.strides()); })
      .def_prop_ro("_offset", &Array::offset)
      .def(
          "_native",
          [](const Array& self) { return reinterpret_cast<std::uintptr_t>(self.native()); },
          Releases())
      .def("_read",
           [](const Array& self, const Bytes<std::uint8_t>& bytes) {
             check_bytes(self, bytes.size());
             released([&] { self.read(bytes.data()); });
           })
      .def("_write", [](const Array& self, const Bytes<const std::uint8_t>& bytes) {
        check_bytes(self, bytes.size());
        released([&] { self.write(bytes.data()); });
      });
}

Array adopt_buffer(std::uintptr_t buffer, nb::handle extents, nb::handle dtype,
                   const Context& context, nb::handle steps, std::int64_t offset) {
  const Shape shape = to_dims(extents);
  const DType wanted = to_dtype(dtype);
  const Strides strides = to_dims(steps);
  return released(
      [&] { return adopt(to_handle<cl_mem>(buffer), shape, wanted, context, strides, offset); });
}

}  // namespace

void bind_array(nb::module_& module) {
  bind_class(module);
  module.def("_adopt", adopt_buffer);
}

}  // namespace tilewright::python
