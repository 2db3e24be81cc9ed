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

std::string Signature::add_number(const std::string& name, const int64_t* number,
                                  Argument argument) {
  const size_t before = arguments_.size();
  argument.value = *number;
  add(argument.kind == Argument::constant ? "long" : "index_t", name, argument);
  if (arguments_.size() > before) numbers_.back() = number;
  return name;
}

void Signature::add_to_kernel(std::string_view type, const std::string& name,
                              const Argument& argument) {
  kernel_declarations_.push_back(
      fmt::format("{}{} {}", type, type.ends_with('*') ? " restrict" : "", name));
  arguments_.push_back(argument);
  numbers_.push_back(nullptr);
}

std::vector<int> Signature::numbers_among(const std::vector<const int64_t*>& numbers) const {
  std::vector<int> places;
  places.reserve(numbers_.size());
  for (const int64_t* number : numbers_) {
    const auto found = std::ranges::find(numbers, number);
    places.push_back(found == numbers.end() ? -1 : static_cast<int>(found - numbers.begin()));
  }
  return places;
}

std::string Signature::macros() const {
  return fmt::format("#define KERNEL_PARAMETERS {}\n#define PARAMETERS {}\n#define ARGUMENTS {}\n",
                     fmt::join(kernel_declarations_, ", "), fmt::join(declarations_, ", "),
                     fmt::join(names_, ", "));
}

}  // namespace tilewright::codegen
