#include <ostream>

#include <fmt/format.h>
#include <tilewright/array.hpp>

#include "core/element.hpp"

namespace tilewright {
namespace {

constexpr std::int64_t max_printed_whole = 1000;
constexpr std::int64_t edge_items = 3;

std::string format_element(const Scalar& element) {
  const DType dtype = *element.dtype();
  if (dtype == boolean) return element.as<bool>() ? "True" : "False";
  if (dtype == float32) return fmt::to_string(element.as<float>());
  if (size_of(dtype) == 2 && is_floating(dtype)) return fmt::format("{:.4g}", element.as<float>());
  return std::visit([](auto value) { return fmt::to_string(value); }, element.value());
}

std::vector<std::string> format_elements(const Array& array) {
  const size_t size = size_of(array.dtype());
  std::vector<char> stored(array.size() * size);
  array.read(stored.data());
  std::vector<std::string> texts;
  for (size_t at = 0; at < stored.size(); at += size)
    texts.push_back(format_element(core::load_element(array.dtype(), &stored[at])));
  return texts;
}

std::string format_array(const Array& array, bool shortens, size_t indent) {
  if (array.ndim() == 0) return format_elements(array).front();
  std::vector<std::string> items;
  const auto add = [&](const Array& part) {
    if (part.ndim() == 1) {
      for (std::string& text : format_elements(part)) items.push_back(std::move(text));
    } else {
      for (std::int64_t at = 0; at < part.shape()[0]; ++at)
        items.push_back(format_array(part[at], shortens, indent + 1));
    }
  };
  if (shortens && array.shape()[0] > 2 * edge_items) {
    add(array[Slice{0, edge_items}]);
    items.emplace_back("...");
    add(array[Slice{-edge_items}]);
  } else {
    add(array);
  }
  const std::string gap =
      array.ndim() == 1 ? " " : std::string(array.ndim() - 1, '\n') + std::string(indent + 1, ' ');
  return fmt::format("[{}]", fmt::join(items, gap));
}

}  // namespace

std::string to_string(const Array& array) {
  return array.size() == 0 ? "[]" : format_array(array, array.size() > max_printed_whole, 0);
}

std::ostream& operator<<(std::ostream& stream, const Array& array) {
  return stream << to_string(array);
}

}  // namespace tilewright
