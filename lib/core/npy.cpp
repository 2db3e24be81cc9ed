#include "core/npy.hpp"

#include <cstring>

#include <fmt/core.h>
#include <tilewright/error.hpp>

#include "core/element.hpp"
#include "support/text.hpp"

namespace tilewright::core {
namespace {

/// The header is a Python dictionary. Gives the text between `opening` and the next `closing`.
std::string_view field(std::string_view header, std::string_view opening, char closing) {
  const size_t start = header.find(opening);
  if (start == std::string_view::npos)
    throw ValueError(fmt::format("its header lacks \"{}\"", opening));
  header.remove_prefix(start + opening.size());
  return header.substr(0, header.find(closing));
}

DType dtype_of(std::string_view code) {
  for (const DType dtype : {boolean, int8, int16, int32, int64, uint8, uint16, uint32, uint64,
                            float16, float32, float64}) {
    const size_t size = size_of(dtype);
    if (code == fmt::format("{}{}{}", size == 1 ? '|' : '<', name_of(dtype).front(), size))
      return dtype;
  }
  throw ValueError(fmt::format("its dtype '{}' is not that of little-endian real numbers", code));
}

double count_elements(std::string shape) {
  std::erase(shape, ' ');
  double count = 1;
  for (const std::string& extent : support::split(shape, ',')) {
    if (!extent.empty()) count *= static_cast<double>(support::parse_integer(extent).value_or(0));
  }
  return count;
}

}  // namespace

std::vector<double> parse_npy(std::string_view bytes) {
  if (bytes.size() < 12 || !bytes.starts_with("\x93NUMPY")) throw ValueError("it is no .npy file");
  const size_t length_bytes = bytes[6] == 1 ? 2 : 4;
  size_t length = 0;
  std::memcpy(&length, &bytes[8], length_bytes);
  bytes.remove_prefix(8 + length_bytes);
  if (length > bytes.size()) throw ValueError("it ends within its header");
  const std::string_view header = bytes.substr(0, length);
  bytes.remove_prefix(length);

  if (field(header, "'fortran_order': ", ',') != "False")
    throw ValueError("it is in Fortran order; save numpy.ascontiguousarray of the array");
  const DType dtype = dtype_of(field(header, "'descr': '", '\''));
  const size_t size = size_of(dtype);
  const double count = count_elements(std::string(field(header, "'shape': (", ')')));
  if (bytes.empty() || count * static_cast<double>(size) != static_cast<double>(bytes.size())) {
    throw ValueError(
        fmt::format("it has {} bytes for {} elements of {}", bytes.size(), count, name_of(dtype)));
  }
  std::vector<double> values(bytes.size() / size);
  for (size_t at = 0; at < values.size(); ++at) {
    uint64_t bits = 0;
    std::memcpy(&bits, &bytes[at * size], size);
    values[at] = load_element(dtype, &bits).as<double>();
  }
  return values;
}

}  // namespace tilewright::core
