#include "../original.hpp"

#include <clblast_c.h>
#include <windows.h>

namespace tilewright::blas {

clblast::StatusCode clear_cache_of_clblast() {
  // As MSVC and MinGW name it. They mangle differently, so only the C function has one name.
  for (const wchar_t* name : {L"clblast.dll", L"libclblast.dll"}) {
    const HMODULE loaded = GetModuleHandleW(name);
    if (loaded == nullptr) continue;
    const auto clear = reinterpret_cast<decltype(&CLBlastClearCache)>(
        reinterpret_cast<void*>(GetProcAddress(loaded, "CLBlastClearCache")));
    // This library may have been installed under CLBlast's name.
    if (clear != nullptr && clear != CLBlastClearCache)
      return static_cast<clblast::StatusCode>(clear());
  }
  return clblast::StatusCode::kSuccess;
}

}  // namespace tilewright::blas
