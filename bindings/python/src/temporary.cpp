#include "temporary.hpp"

#ifdef __linux__

#include <dlfcn.h>
#include <link.h>
#include <unwind.h>

#include <bitset>
#include <cstdint>

// A reference count of one is not proof: that reference may be a container's, lent to us by C code,
// as in `operator.iadd(*pair)` or a loop over NumPy's object arrays. It is the value stack's if the
// interpreter is running an operator's instruction and no other library stands between it and us.
//
// One build serves every version of Python, so what differs between them is looked up by name.

namespace tilewright::python {
namespace {

using Address = std::uintptr_t;

struct Segment {
  Address start = 0;
  Address size = 0;

  bool holds(Address address) const { return address - start < size; }
};

/// The loaded code that a function is part of.
Segment segment_of(Address function) {
  Segment segment{function};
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

std::bitset<256> find_operator_opcodes() {
  const nb::dict numbers = nb::module_::import_("opcode").attr("opmap");
  std::bitset<256> opcodes;
  for (const char* name : {"BINARY_OP", "STORE_SUBSCR", "STORE_SLICE"}) {
    if (numbers.contains(name)) opcodes.set(nb::cast<size_t>(numbers[name]));
  }
  return opcodes;
}

/// What this module needs to know of the interpreter that loaded it.
struct Interpreter {
  int version = 0;
  std::bitset<256> operators;
  /// The function that runs instructions.
  Address loop = 0;
  int (*is_unique_temporary)(PyObject*) = nullptr;
} interpreter;

bool interpreter_runs_operator() {
  PyFrameObject* frame = PyEval_GetFrame();
  if (frame == nullptr) return false;
  const nb::object code = nb::steal(reinterpret_cast<PyObject*>(PyFrame_GetCode(frame)));
  const nb::bytes bytes = code.attr("co_code");
  const auto position =
      nb::cast<int>(nb::handle(reinterpret_cast<PyObject*>(frame)).attr("f_lasti"));
  return position >= 0 &&
         interpreter.operators[static_cast<unsigned char>(bytes.c_str()[position])];
}

bool interpreter_is_caller() {
  static const Segment library = segment_of(interpreter.loop);
  static const Segment module = segment_of(reinterpret_cast<Address>(&is_temporary));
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
    state.arrived = _Unwind_GetRegionStart(frame) == interpreter.loop;
    const bool goes_on = !state.arrived && library.holds(address) && ++state.between <= max_between;
    return goes_on ? _URC_NO_REASON : _URC_END_OF_STACK;
  };
  _Unwind_Backtrace(visit, &walk);
  return walk.arrived;
}

}  // namespace

void inspect_interpreter() {
  interpreter = {nb::cast<int>(nb::module_::import_("sys").attr("hexversion")),
                 find_operator_opcodes(),
                 reinterpret_cast<Address>(dlsym(RTLD_DEFAULT, "_PyEval_EvalFrameDefault")),
                 reinterpret_cast<int (*)(PyObject*)>(
                     dlsym(RTLD_DEFAULT, "PyUnstable_Object_IsUniqueReferencedTemporary"))};
}

bool is_temporary(nb::handle operand) {
  // From 3.14 on the value stack borrows from local variables, so a count of one says nothing.
  if (interpreter.is_unique_temporary != nullptr)
    return interpreter.is_unique_temporary(operand.ptr()) != 0;
  return interpreter.version >= 0x030B0000 && interpreter.version < 0x030E0000 &&
         Py_REFCNT(operand.ptr()) == 1 && interpreter_runs_operator() && interpreter_is_caller();
}

}  // namespace tilewright::python

#else

void tilewright::python::inspect_interpreter() {}
bool tilewright::python::is_temporary(nb::handle) { return false; }

#endif
