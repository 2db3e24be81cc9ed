// The library's exceptions as Python's own kinds.
#pragma once

namespace tilewright::python {

/// Sets Python's error from the exception being handled.
void set_python_error();

/// Makes nanobind's functions do the same.
void translate_errors();

}  // namespace tilewright::python
