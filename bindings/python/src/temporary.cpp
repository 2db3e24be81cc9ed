#include "temporary.hpp"

#if PY_VERSION_HEX >= 0x030B0000 && PY_VERSION_HEX < 0x030E0000 && defined(__linux__)

#include <link.h>
#include <opcode.h>
#include <unwind.h>

#include <cstdint>

// A reference count of one is not proof: that reference may be a container's, lent to us by C code,
// as in `operator.iadd(*pair)` or a loop over NumPy's object arrays. It is the value stack's if the
// interpreter is running an operator's instruction and no other library stands between it and us.

namespace tilewright::python {
namespace {

using Address = std::uintptr_t;

struct Segment {
  Address start = 0;
  Address size = 0;

  bool holds(Address address) const { return address - start < size; }
};

/// The loaded code that a function is part of.
template <class Function>
Segment segment_of(Function* function) {
  Segment segment{reinterpret_cast<Address>(function)};
  const auto visit = [](dl_phdr_info* library, size_t, void* data) {
    auto& found = *static_cast<Segment*>(data);
    for (int at = 0; at < library->dlpi_phnum; ++at) {
      const auto& header = library->dlpi_phdr[at];
      const Segment each{library->dlpi_addr + header.p_vaddr, header.p_memsz};
      if (header.p_type != PT_LOAD || !each.holds(found.start)) continue;
      found = each;
      return 1;
    }
    return 0;
  };
  dl_iterate_phdr(visit, &segment);
  return segment;
}

bool is_operator(unsigned char opcode) {
#if PY_VERSION_HEX >= 0x030C0000
  if (opcode == STORE_SLICE) return true;
#endif
  return opcode == BINARY_OP || opcode == STORE_SUBSCR;
}

bool interpreter_runs_operator() {
  PyFrameObject* frame = PyEval_GetFrame();
  if (frame == nullptr) return false;
  const nb::object code = nb::steal(reinterpret_cast<PyObject*>(PyFrame_GetCode(frame)));
  const nb::object bytes = nb::steal(PyCode_GetCode(reinterpret_cast<PyCodeObject*>(code.ptr())));
  if (!bytes.is_valid()) throw nb::python_error();
  const int position = PyFrame_GetLasti(frame);
  return position >= 0 && is_operator(PyBytes_AS_STRING(bytes.ptr())[position]);
}

bool interpreter_is_caller() {
  static const Segment interpreter = segment_of(&_PyEval_EvalFrameDefault);
  static const Segment module = segment_of(&is_temporary);
  struct Walk {
    int between = 0;
    bool arrived = false;
  } walk;
  const auto visit = [](_Unwind_Context* frame, void* data) {
    // PyNumber_InPlaceAdd and its helpers. Any more, and something else is passing the call on.
    constexpr int max_between = 3;
    auto& state = *static_cast<Walk*>(data);
    const Address address = _Unwind_GetIP(frame);
    if (state.between == 0 && module.holds(address)) return _URC_NO_REASON;
    state.arrived =
        _Unwind_GetRegionStart(frame) == reinterpret_cast<Address>(&_PyEval_EvalFrameDefault);
    const bool goes_on =
        !state.arrived && interpreter.holds(address) && ++state.between <= max_between;
    return goes_on ? _URC_NO_REASON : _URC_END_OF_STACK;
  };
  _Unwind_Backtrace(visit, &walk);
  return walk.arrived;
}

}  // namespace

bool is_temporary(nb::handle operand) {
  return Py_REFCNT(operand.ptr()) == 1 && interpreter_runs_operator() && interpreter_is_caller();
}

}  // namespace tilewright::python

#else

bool tilewright::python::is_temporary([[maybe_unused]] nb::handle operand) {
#if PY_VERSION_HEX >= 0x030E0000
  // The value stack borrows from local variables now, so a count of one says nothing.
  return PyUnstable_Object_IsUniqueReferencedTemporary(operand.ptr()) != 0;
#else
  return false;
#endif
}

#endif
