#include "tuner/measure/check/elements.hpp"

#include <fmt/format.h>
#include <tilewright/creation.hpp>

#include "core/element.hpp"

namespace tilewright::tuner::device_check {

Array upload(const Elements& elements, const Context& context) {
  const DType dtype = elements.front().dtype().value();
  std::vector<char> bytes(elements.size() * size_of(dtype));
  for (size_t at = 0; at < elements.size(); ++at)
    core::store_element(dtype, elements[at], &bytes[at * size_of(dtype)]);
  return array(bytes.data(), elements.size(), {std::ssize(elements)}, dtype, context);
}

Elements download(const Array& array) {
  const DType dtype = array.dtype();
  std::vector<char> bytes(array.size() * size_of(dtype));
  array.read(bytes.data());
  Elements elements;
  for (size_t at = 0; at < bytes.size(); at += size_of(dtype))
    elements.push_back(core::load_element(dtype, &bytes[at]));
  return elements;
}

std::string format_element(const Scalar& element) {
  const DType dtype = core::natural_dtype(element);
  if (is_floating(dtype) && dtype != float64) return fmt::to_string(element.as<float>());
  return std::visit([](auto value) { return fmt::to_string(value); }, element.value());
}

std::string format_elements(std::span<const Scalar> elements) {
  std::vector<std::string> texts;
  for (const Scalar& element : elements) texts.push_back(format_element(element));
  return fmt::format("[{}]", fmt::join(texts, ", "));
}

}  // namespace tilewright::tuner::device_check
