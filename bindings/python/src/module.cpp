#include "bindings.hpp"
#include "errors.hpp"
#include "gil.hpp"
#include "temporary.hpp"

// NOLINTNEXTLINE(readability-identifier-naming)
NB_MODULE(_core, module) {
  using namespace tilewright::python;
  // Arrays that a daemon thread or a module's cycle still holds at exit are no fault.
  nb::set_leak_warnings(false);
  translate_errors();
  wait_for_calls_at_exit();
  inspect_interpreter();

  module.attr("__version__") = TILEWRIGHT_VERSION;
  bind_driver(module);
  bind_array(module);
  bind_functions(module);
  bind_nn(module);
  bind_execution(module);
  bind_algorithms(module);
  bind_user_templates(module);
}
