// MinGW's own functions reduce an angle by 66 bits of pi, which are too few. Windows' use enough.
#include "support/trigonometry.hpp"

#include <tilewright/error.hpp>

#include "support/windows/win32.hpp"

namespace tilewright::support {
namespace {

double call_windows(const char* name, double angle) {
  static const HMODULE library =
      LoadLibraryExW(L"ucrtbase.dll", nullptr, LOAD_LIBRARY_SEARCH_SYSTEM32);
  if (library == nullptr) throw Error("cannot load ucrtbase.dll, which Windows has from 10 on");
  void* const function = reinterpret_cast<void*>(GetProcAddress(library, name));
  return reinterpret_cast<double (*)(double)>(function)(angle);
}

}  // namespace

long double sine(double angle) { return call_windows("sin", angle); }
long double cosine(double angle) { return call_windows("cos", angle); }
long double tangent(double angle) { return call_windows("tan", angle); }

}  // namespace tilewright::support
