#include "bench/peers/shared_object.hpp"

#include <dlfcn.h>

#include <stdexcept>

namespace bench {

SharedObject::SharedObject(const std::string& file, const std::filesystem::path& folder)
    : handle_(dlopen(file.c_str(), RTLD_NOW)) {
  if (!handle_) handle_ = dlopen((folder / file).c_str(), RTLD_NOW);
  if (!handle_) throw std::runtime_error(dlerror());
}

void* SharedObject::find(const char* symbol) const {
  if (void* address = dlsym(handle_, symbol)) return address;
  throw std::runtime_error(std::string("the library has no function ") + symbol);
}

}  // namespace bench
