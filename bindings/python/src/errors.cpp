#include "errors.hpp"

#include <exception>
#include <new>

#include <tilewright/error.hpp>

#include "bindings.hpp"

namespace tilewright::python {
namespace {

void raise(nb::handle kind, const std::exception& error) {
  // A message can quote a file's name or contents, which need not be UTF-8.
  PyErr_Format(kind.ptr(), "%s", error.what());
}

}  // namespace

void set_python_error() {
  try {
    throw;
  } catch (nb::python_error& error) {
    error.restore();
  } catch (const AxisError& error) {
    raise(nb::module_::import_("numpy.exceptions").attr("AxisError"), error);
  } catch (const OverflowError& error) {
    raise(PyExc_OverflowError, error);
  } catch (const ValueError& error) {
    raise(PyExc_ValueError, error);
  } catch (const TypeError& error) {
    raise(PyExc_TypeError, error);
  } catch (const IndexError& error) {
    raise(PyExc_IndexError, error);
  } catch (const MemoryError& error) {
    raise(PyExc_MemoryError, error);
  } catch (const std::bad_alloc&) {
    PyErr_NoMemory();
  } catch (const std::exception& error) {
    raise(PyExc_RuntimeError, error);
  }
}

void translate_errors() {
  nb::register_exception_translator([](const std::exception_ptr& thrown, void*) {
    try {
      std::rethrow_exception(thrown);
    } catch (const Error&) {  // Other modules' exceptions come through here too.
      set_python_error();
    }
  });
}

}  // namespace tilewright::python
