#include "core/sizes.hpp"

#include <algorithm>

#include <fmt/core.h>
#include <tilewright/error.hpp>

namespace tilewright::core {

int64_t Sizes::operator[](std::string_view name) const {
  const auto found = std::ranges::find(sizes_, name, &Size::name);
  if (found == sizes_.end())
    throw ValueError(fmt::format("there is no size '{}' in '{}'", name, to_string(*this)));
  return found->value;
}

int64_t Sizes::value_or(std::string_view name, int64_t otherwise) const {
  const auto found = std::ranges::find(sizes_, name, &Size::name);
  return found == sizes_.end() ? otherwise : found->value;
}

void Sizes::set(std::string_view name, int64_t value) {
  const auto found = std::ranges::find(sizes_, name, &Size::name);
  if (found == sizes_.end()) {
    sizes_.push_back({std::string(name), value});
  } else {
    found->value = value;
  }
}

double Sizes::volume() const {
  double product = 1;
  for (const Size& size : sizes_) product *= static_cast<double>(size.value);
  return product;
}

bool operator==(const Sizes& a, const Sizes& b) {
  return std::is_permutation(a.begin(), a.end(), b.begin(), b.end());
}

std::string to_string(const Sizes& sizes) {
  std::string text;
  for (const auto& [name, value] : sizes)
    text += fmt::format("{}{}={}", text.empty() ? "" : " ", name, value);
  return text;
}

}  // namespace tilewright::core
