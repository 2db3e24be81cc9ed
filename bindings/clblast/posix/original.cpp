#include "../original.hpp"

#include <dlfcn.h>

#include <memory>

namespace tilewright::blas {

clblast::StatusCode clear_cache_of_clblast() {
  using clblast::StatusCode;
  // CLBlast's C function would only call ours again.
  constexpr const char* mangled_name = "_ZN7clblast10ClearCacheEv";
  // RTLD_NEXT alone would miss a CLBlast that came with a plug-in, such as a Python module.
  const std::unique_ptr<void, int (*)(void*)> loaded(
      dlopen("libclblast.so.1", RTLD_LAZY | RTLD_NOLOAD), dlclose);
  const auto clear =
      reinterpret_cast<StatusCode (*)()>(dlsym(loaded ? loaded.get() : RTLD_NEXT, mangled_name));
  // This library may have been installed under CLBlast's name.
  return clear == nullptr || clear == clblast::ClearCache ? StatusCode::kSuccess : clear();
}

}  // namespace tilewright::blas
