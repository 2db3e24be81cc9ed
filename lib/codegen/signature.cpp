#include "codegen/signature.hpp"

#include <algorithm>

#include <fmt/format.h>

namespace tilewright::codegen {

std::string Signature::add(std::string_view type, const std::string& name,
                           const Argument& argument) {
  if (std::find(names_.begin(), names_.end(), name) == names_.end()) {
    declarations_.push_back(fmt::format("{} {}", type, name));
    names_.push_back(name);
    add_to_kernel(type, name, argument);
  }
  return name;
}

void Signature::add_to_kernel(std::string_view type, const std::string& name,
                              const Argument& argument) {
  kernel_declarations_.push_back(
      fmt::format("{}{} {}", type, type.ends_with('*') ? " restrict" : "", name));
  arguments_.push_back(argument);
}

std::string Signature::macros() const {
  return fmt::format("#define KERNEL_PARAMETERS {}\n#define PARAMETERS {}\n#define ARGUMENTS {}\n",
                     fmt::join(kernel_declarations_, ", "), fmt::join(declarations_, ", "),
                     fmt::join(names_, ", "));
}

}  // namespace tilewright::codegen
