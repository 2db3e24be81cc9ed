// CLBlast itself, to compare with.
#include <dlfcn.h>

#include "tests/clblast/operands.hpp"

namespace tilewright::test {

void* real_clblast() {
  static void* const library = dlopen("libclblast.so.1", RTLD_NOW | RTLD_LOCAL);
  return library;
}

void* real_symbol(void* ours) {
  Dl_info info{};
  dladdr(ours, &info);
  void* const theirs = info.dli_sname != nullptr ? dlsym(real_clblast(), info.dli_sname) : nullptr;
  if (theirs == nullptr || theirs == ours) throw std::runtime_error("CLBlast has no such function");
  return theirs;
}

}  // namespace tilewright::test
